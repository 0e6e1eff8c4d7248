fn each(i: u32) {
    var word = 0u;
    if params.first + i < params.len {
        word = input[params.first + i];
    }
    output[i] = word;
}

fn each(i: u32) {
    var word = 0u;
    if job.first + i < job.len {
        word = input[job.first + i];
    }
    output[i] = word;
}

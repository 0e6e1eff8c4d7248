// Continues a scan over the values that do not fill a quad.
fn each(item: u32) {
    var sum = 0u;
    if params.first > 0u {
        sum = add(output[params.first - 1u], select(input[params.first - 1u], 0u, params.inclusive != 0u));
    }
    for (var i = params.first; i < params.first + item + params.inclusive; i++) {
        sum = add(sum, input[i]);
    }
    output[params.first + item] = sum;
}

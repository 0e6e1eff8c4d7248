// One thread per element of C, for matrices that would leave a tile nearly empty.
fn each(at: u32) {
    let nth = at / (params.m * params.n);
    let row = at / params.n % params.m;
    let column = at % params.n;
    var sum = 0.0;
    for (var k = params.first; k < params.end; k++) {
        let a_index = select(row + k * params.m, row * params.k + k, A_ALONG_K);
        let b_index = select(column + k * params.n, column * params.k + k, B_ALONG_K);
        sum += a[nth * params.m * params.k + a_index] * b[nth * params.n * params.k + b_index];
    }
    write_output(at, sum);
}

// A thread to an element of C, for matrices that would leave a tile nearly empty.
fn each(at: u32) {
    let nth = at / (job.m * job.n);
    let row = at / job.n % job.m;
    let column = at % job.n;
    var sum = 0.0;
    for (var k = job.first; k < job.end; k++) {
        let of_a = select(row + k * job.m, row * job.k + k, A_ALONG_K);
        let of_b = select(column + k * job.n, column * job.k + k, B_ALONG_K);
        sum += a[nth * job.m * job.k + of_a] * b[nth * job.n * job.k + of_b];
    }
    weigh_in(at, sum);
}

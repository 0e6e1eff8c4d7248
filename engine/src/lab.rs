use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
pub fn lab(name: &str, usual: usize) -> usize {
    std::env::var(name).ok().and_then(|v| v.parse().ok()).unwrap_or(usual)
}
static TIMES: [[AtomicU64; 2]; 12] = [const { [const { AtomicU64::new(0) }; 2] }; 12];
pub struct Timer(usize, web_time::Instant);
impl Timer {
    pub fn new(n: usize) -> Self {
        Self(n, web_time::Instant::now())
    }
}
impl Drop for Timer {
    fn drop(&mut self) {
        TIMES[self.0][0].fetch_add(self.1.elapsed().as_micros() as u64, Relaxed);
        TIMES[self.0][1].fetch_add(1, Relaxed);
    }
}
pub fn timed<T>(n: usize, f: impl FnOnce() -> T) -> T {
    let _t = Timer::new(n);
    f()
}
pub fn lab_report() {
    if lab("GP_TIMES", 0) == 1 {
        for (n, t) in [
            "advance", "plan", "compile", "values", "submit", "wait", "ticks", "claim", "runs",
            "save", "join",
        ]
        .iter()
        .zip(&TIMES)
        {
            eprint!("{n} {}ms/{} ", t[0].swap(0, Relaxed) / 1000, t[1].swap(0, Relaxed));
        }
        eprintln!();
    }
}
/// GP_PATCH names a file of pairs: old, a line "=====", new, a line "#####".
pub fn lab_source(source: &str) -> String {
    let mut source = source.to_owned();
    for file in std::env::var("GP_PATCH").unwrap_or_default().split(',').filter(|f| !f.is_empty()) {
        for pair in std::fs::read_to_string(file).unwrap().split("\n#####\n") {
            if let Some((old, new)) = pair.split_once("\n=====\n") {
                source = source.replace(old, new);
            }
        }
    }
    source
}

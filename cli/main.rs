//! The `gigaplate` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    if let Some((name, value)) = gigaplate_cli::variable_to_set() {
        // SAFETY: the process still has one thread.
        #[expect(unsafe_code)]
        unsafe {
            std::env::set_var(name, value);
        }
    }
    gigaplate_cli::main(std::env::args_os()).into()
}

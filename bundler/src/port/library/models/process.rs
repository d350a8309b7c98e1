// Models of threads, which solutions spawn to get a larger stack, of the ways to end the process, and of environment
// variables.

struct ThreadBuilder { stack_size: usize }
struct JoinHandle<T> { outcome: T }

impl ThreadBuilder {
    fn new() -> Self { ThreadBuilder { stack_size: 2 << 20 } }
    fn name(self, _: String) -> Self { self }
    fn stack_size(self, stack_size: usize) -> Self { ThreadBuilder { stack_size } }
    /// Runs the task to completion before returning, which is one of the schedules that Rust allows.
    fn spawn(self, task: F) -> Result<JoinHandle<F::Output>, IoError> {
        let mut outcome: F::Output = blank();
        with_stack(self.stack_size, || { outcome = task() });
        Ok(JoinHandle { outcome })
    }
}

fn spawn(task: F) -> JoinHandle<F::Output> { ThreadBuilder::new().spawn(task).unwrap() }

impl JoinHandle<T> {
    fn join(self) -> Result<T, E> { Ok(self.outcome) }
}

#[derive(Copy)]
struct ExitCode { status: i32 }

impl ExitCode {
    fn SUCCESS() -> Self { ExitCode { status: 0 } }
    fn FAILURE() -> Self { ExitCode { status: 1 } }
    fn from(status: u8) -> Self { ExitCode { status: status as i32 } }
}

// `exit_status` converts the result of `main` to the process's exit status.
fn exit_status(_: ()) -> i32 { 0 }
fn exit_status(code: ExitCode) -> i32 { code.status }
fn exit_status(result: Result<T, E>) -> i32 { match result { Ok(value) => exit_status(value), Err(_) => 1 } }

fn abort() -> ! { panic!() }
fn panic_any(_: T) -> ! { panic!() }
fn resume_unwind(_: T) -> ! { panic!() }
fn unreachable_unchecked() -> ! { unreachable() }

fn var(name: P) -> Result<String, Error> where P: Text {
    let name = format!("{name}");
    if has_variable(&name) && is_utf8(variable(&name).as_bytes()) { Ok(variable(&name).to_owned()) } else { Err(Error) }
}

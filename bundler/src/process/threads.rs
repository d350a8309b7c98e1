//! Starts threads, returning an error instead of panicking when the system cannot create one.

use std::thread::{Builder, Scope, ScopedJoinHandle};

use crate::diagnostic::{Diagnostic, Result, fault};

/// A stack size that fits the deepest recursion that the tool's limits on nesting allow. Only the pages that are
/// touched take memory.
const DEEP_STACK_BYTES: usize = 512 << 20;
/// If the limit on address space is lower than this, a few stacks of `DEEP_STACK_BYTES` would use it up, so each gets a
/// quarter of that size.
const SCARCE_ADDRESS_SPACE: u64 = 8 << 30;

fn start<'s, R: Send + 's>(
    thread: Builder,
    scope: &'s Scope<'s, '_>,
    work: impl FnOnce() -> R + Send + 's,
) -> Result<ScopedJoinHandle<'s, R>> {
    thread.spawn_scoped(scope, work).map_err(no_room)
}

fn no_room(error: std::io::Error) -> Diagnostic {
    fault!("cannot start a thread: {error}")
        .help("raise this shell's limit on address space (`ulimit -v`) or on processes")
}

/// Does `work` on a thread that nobody waits for.
pub fn detach(work: impl FnOnce() + Send + 'static) -> Result<()> {
    Builder::new().spawn(work).map(drop).map_err(no_room)
}

fn join<R>(thread: ScopedJoinHandle<'_, R>) -> R {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Runs `work` on a thread with a very large stack, and waits for its result.
pub fn with_deep_stack<R: Send>(work: impl FnOnce() -> R + Send) -> Result<R> {
    let is_scarce = super::ceilings().address_space.is_some_and(|bytes| bytes < SCARCE_ADDRESS_SPACE);
    let bytes = if is_scarce { DEEP_STACK_BYTES / 4 } else { DEEP_STACK_BYTES };
    std::thread::scope(|scope| start(Builder::new().stack_size(bytes), scope, work).map(join))
}

/// Runs `work` on a new thread while the current thread runs `meanwhile`, and returns both results.
pub fn alongside<R: Send, M>(
    work: impl FnOnce() -> Result<R> + Send,
    meanwhile: impl FnOnce() -> Result<M>,
) -> Result<(R, M)> {
    std::thread::scope(|scope| {
        let running = start(Builder::new(), scope, work)?;
        let (own, other) = (meanwhile(), join(running));
        own.and_then(|own| Ok((other?, own)))
    })
}

/// Runs `work` on all the items in parallel, one thread each, and returns the results in the items' order.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> Result<R> + Sync) -> Result<Vec<R>> {
    let Some((first, rest)) = items.split_first() else { return Ok(Vec::new()) };
    std::thread::scope(|scope| {
        let others = rest.iter().map(|item| start(Builder::new(), scope, || work(item))).collect::<Result<Vec<_>>>()?;
        std::iter::once(work(first)).chain(others.into_iter().map(join)).collect()
    })
}

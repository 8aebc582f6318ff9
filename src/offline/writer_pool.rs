//! Worker threads that encode files while the GPU renders.

use std::sync::mpsc;
use std::thread;

use parking_lot::Mutex;

/// Each writer holds a frame in memory.
const MAX_WRITER_THREADS: usize = 8;

/// The number of files to encode in parallel.
pub fn choose_writer_count() -> usize {
    thread::available_parallelism().map_or(1, usize::from).min(MAX_WRITER_THREADS)
}

/// Runs `consume` on `thread_count` threads, at least 1, for each item that `produce` sends. The queue holds one item,
/// and the first error stops both sides.
pub fn run_producer_consumer<T: Send, E: Send>(
    thread_count: usize,
    produce: impl FnOnce(&mut dyn FnMut(T) -> Result<(), E>) -> Result<(), E>,
    consume: impl Fn(T) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let receiver = Mutex::new(receiver);
    let first_error = Mutex::new(None);
    let receive = || receiver.lock().recv();
    thread::scope(|scope| {
        for _ in 0..thread_count {
            scope.spawn(|| {
                while let Ok(item) = receive() {
                    if let Err(error) = consume(item) {
                        first_error.lock().get_or_insert(error);
                    }
                }
            });
        }
        let first_error = &first_error;
        produce(&mut move |item| {
            first_error.lock().take().map_or(Ok(()), Err)?;
            sender.send(item).expect("the receiver outlives the thread scope");
            Ok(())
        })
    })?;
    first_error.into_inner().map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_consumer_error_stops_the_producer() {
        let mut produced_count = 0;
        let produce = |send: &mut dyn FnMut(u32) -> Result<(), &'static str>| {
            (0..1000).try_for_each(|frame| {
                produced_count += 1;
                send(frame)
            })
        };
        assert_eq!(run_producer_consumer(1, produce, |_| Err("disk full")), Err("disk full"));
        assert!(produced_count < 10);
    }
}

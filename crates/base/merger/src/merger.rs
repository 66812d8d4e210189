//! Answers all the calls that are waiting with one SQL statement.
//!
//! A lone call runs at once. Under load, calls gather while the statement before them runs, and share one round trip
//! and one commit.

use std::{fmt::Display, time::Duration};

use tokio::sync::{mpsc, oneshot};

const MAX_WAITING: usize = 4096;
const MAX_MERGED: usize = 256;
/// A dead connection must not hold up the calls behind it.
const TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

type Waiting<I, O> = (I, oneshot::Sender<Result<O, Error>>);

pub struct Merger<I, O>(mpsc::Sender<Waiting<I, O>>);

impl<I, O> Clone for Merger<I, O> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<I: Send + 'static, O: Send + 'static> Merger<I, O> {
    /// `run` gives an output for each input, in order. Its error fails them all, so no one input may cause one.
    pub fn spawn<F, E>(run: impl Fn(Vec<I>) -> F + Send + 'static) -> Self
    where
        F: Future<Output = Result<Vec<O>, E>> + Send,
        E: Display,
    {
        let (sender, mut receiver) = mpsc::channel::<Waiting<I, O>>(MAX_WAITING);
        tokio::spawn(async move {
            let mut waiting = Vec::new();
            while receiver.recv_many(&mut waiting, MAX_MERGED).await > 0 {
                let wanted = waiting.drain(..).filter(|(_, reply)| !reply.is_closed());
                let (inputs, replies): (Vec<_>, Vec<_>) = wanted.unzip();
                if replies.is_empty() {
                    continue;
                }
                let outputs = match tokio::time::timeout(TIMEOUT, run(inputs)).await {
                    Ok(outputs) => outputs.map_err(|error| error.to_string()),
                    Err(late) => Err(late.to_string()),
                };
                let mut outputs = outputs.map(Vec::into_iter).map_err(Error);
                for reply in replies {
                    let output = match &mut outputs {
                        Ok(outputs) => outputs.next().ok_or_else(lost),
                        Err(error) => Err(error.clone()),
                    };
                    // The caller may have given up.
                    let _ = reply.send(output);
                }
            }
        });
        Self(sender)
    }

    pub async fn call(&self, input: I) -> Result<O, Error> {
        let (reply, answer) = oneshot::channel();
        let busy = |_| Error(format!("{MAX_WAITING} calls are waiting"));
        self.0.try_send((input, reply)).map_err(busy)?;
        answer.await.map_err(|_| lost())?
    }
}

fn lost() -> Error {
    Error("the statement gave no answer".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn waiting_calls_share_a_run_and_its_failure() {
        let merger = Merger::spawn(async |inputs: Vec<usize>| {
            let answers = inputs.iter().map(|input| (*input, inputs.len())).collect();
            (!inputs.contains(&0)).then_some(answers).ok_or("no zero")
        });
        let answers = tokio::join!(merger.call(7), merger.call(8));
        assert_eq!(answers, (Ok((7, 2)), Ok((8, 2))));
        let (one, other) = tokio::join!(merger.call(7), merger.call(0));
        assert!(one.is_err() && other.is_err());
        assert_eq!(merger.call(9).await, Ok((9, 1)));
    }
}

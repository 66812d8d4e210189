//! The server-sent events of a streamed chat completion.

use reqwest::Response;
use serde_json::Value;

use crate::Error;

const MAX_STREAM_BYTES: usize = 1 << 20;

pub struct Events {
    response: Response,
    buffer: Vec<u8>,
    received: usize,
}

impl Events {
    pub fn new(response: Response) -> Self {
        Self {
            response,
            buffer: Vec::new(),
            received: 0,
        }
    }

    /// The next chunk of the completion, or `None` when the stream ends or breaks.
    pub async fn next(&mut self) -> Result<Option<Value>, Error> {
        while let Some(line) = self.next_line().await? {
            // Blank lines and comments only keep the connection open.
            match line.strip_prefix(b"data:").map(<[u8]>::trim_ascii) {
                Some(b"[DONE]") => break,
                Some(b"") | None => {}
                Some(data) => {
                    return serde_json::from_slice(data)
                        .map_err(|it| Error::Malformed(it.to_string()));
                }
            }
        }
        Ok(None)
    }

    async fn next_line(&mut self) -> Result<Option<Vec<u8>>, Error> {
        loop {
            if let Some(end) = self.buffer.iter().position(|&byte| byte == b'\n') {
                return Ok(Some(self.buffer.drain(..=end).collect()));
            }
            let Ok(Some(bytes)) = self.response.chunk().await else {
                return Ok(None);
            };
            self.received += bytes.len();
            if self.received > MAX_STREAM_BYTES {
                return Err(Error::Malformed("the stream is over 1 MiB".into()));
            }
            self.buffer.extend_from_slice(&bytes);
        }
    }
}

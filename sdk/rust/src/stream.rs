//! A conversation on one TCP connection, which the host holds.

use std::fmt;
use std::io::{self, BufRead, Cursor, ErrorKind, IoSlice, Read, Write};
use std::net::IpAddr;
use std::time::Duration;

use crate::failure::HostError;
use crate::pass::Pass;
use crate::request::{Exchange, Reply, Request, StreamOp, Tls};

/// A TCP connection, for a pass or an action. Dropping it closes it.
///
/// Reads are buffered. Each write is sent at once, and counts against the limit on a pass's reads.
/// An error holds the [`HostError`], and `?` keeps its reason.
///
/// ```
/// # use homeostat_sdk::{Stream, Tls, prelude::*};
/// use std::io::{BufRead, Write};
///
/// # fn ping(pass: &Pass) -> Result<String> {
/// let mut stream = Stream::connect(pass, "cache.example.com", 6379)?.start_tls(Tls::new())?;
/// stream.write_all(b"PING\r\n")?;
/// let mut line = String::new();
/// stream.read_line(&mut line)?;
/// # Ok(line)
/// # }
/// ```
pub struct Stream {
    connection: Connection,
    received: Cursor<Vec<u8>>,
}

struct Connection {
    pass: Pass,
    id: u32,
    host: String,
    port: u16,
    timeout: Option<Duration>,
}

impl Stream {
    /// Connects to a name or an address, in plain TCP.
    pub fn connect(pass: &Pass, host: &str, port: u16) -> io::Result<Self> {
        Self::open(pass, host, port, None)
    }

    /// The same, with a limit on connecting and on each later turn, in place of the host's 10 s.
    pub fn connect_timeout(pass: &Pass, host: &str, port: u16, timeout: Duration) -> io::Result<Self> {
        Self::open(pass, host, port, Some(timeout))
    }

    fn open(pass: &Pass, host: &str, port: u16, timeout: Option<Duration>) -> io::Result<Self> {
        let id = pass.next_stream_id();
        let connection = Connection { pass: pass.clone(), id, host: host.to_owned(), port, timeout };
        connection.turn(StreamOp::Connect, None)?;
        Ok(Self { connection, received: Cursor::default() })
    }

    /// How long each turn may take from now on. A read that has timed out may be tried again.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.connection.timeout = Some(timeout);
    }

    /// Has the host do the TLS handshake. A failure closes the connection, so nothing more is sent in the clear.
    ///
    /// The certificate must bear the name that was connected to, or for an address [`Tls::server_name`].
    pub fn start_tls(mut self, mut tls: Tls) -> io::Result<Self> {
        // They would be read as if they had come through TLS.
        if !self.received.fill_buf()?.is_empty() {
            let Connection { host, port, .. } = &self.connection;
            let message = format!("TLS to {host}:{port} cannot start: bytes that came before it are unread");
            return Err(io::Error::new(ErrorKind::InvalidData, message));
        }
        if self.connection.host.trim_matches(['[', ']']).parse::<IpAddr>().is_err() {
            tls.0.0.remove("serverName");
        }
        self.connection.turn(StreamOp::StartTls, Some(tls))?;
        Ok(self)
    }
}

impl Connection {
    fn turn(&self, op: StreamOp, tls: Option<Tls>) -> io::Result<Reply> {
        let request =
            Request::of(Exchange::Stream { id: self.id, host: self.host.clone(), port: self.port, op });
        let request = self.timeout.into_iter().fold(request, Request::timeout);
        self.pass.probe(tls.into_iter().fold(request, Request::tls)).map_err(io_error)
    }
}

fn io_error(error: HostError) -> io::Error {
    let kind = match &*error.reason {
        "Denied" | "Forbidden" => ErrorKind::PermissionDenied,
        "Invalid" => ErrorKind::InvalidInput,
        "NotFound" => ErrorKind::NotFound,
        "Timeout" => ErrorKind::TimedOut,
        _ => ErrorKind::Other,
    };
    io::Error::new(kind, error)
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !buffer.is_empty() {
            self.fill_buf()?;
        }
        self.received.read(buffer)
    }
}

impl BufRead for Stream {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.received.fill_buf()?.is_empty() {
            self.received = Cursor::new(self.connection.turn(StreamOp::Receive, None)?.body);
        }
        self.received.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.received.consume(count);
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_vectored(&[IoSlice::new(bytes)])
    }

    fn write_vectored(&mut self, parts: &[IoSlice<'_>]) -> io::Result<usize> {
        let bytes: Vec<u8> = parts.iter().flat_map(|part| part.iter().copied()).collect();
        let count = bytes.len();
        if count > 0 {
            self.connection.turn(StreamOp::Send(bytes), None)?;
        }
        Ok(count)
    }

    /// One turn, where the default would take one for each piece of the format.
    fn write_fmt(&mut self, text: fmt::Arguments<'_>) -> io::Result<()> {
        self.write_all(fmt::format(text).as_bytes())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // The end of the pass closes it anyway. In a test, a second panic would abort the process.
        if !std::thread::panicking() {
            let _ = self.connection.turn(StreamOp::Close, None);
        }
    }
}

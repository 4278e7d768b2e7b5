//! Small servers on loopback, a thread for each connection.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{WebSocket, accept_hdr, handshake::server as handshake};

/// Answers a WebSocket handshake as a kubelet does. Also returns the address that was asked for.
#[allow(clippy::result_large_err, reason = "tungstenite fixes the callback's type")]
pub fn accept_channels<S: Read + Write>(stream: S, protocol: &str) -> Option<(WebSocket<S>, String)> {
    let mut address = String::new();
    let accepted = accept_hdr(stream, |request: &handshake::Request, mut response: handshake::Response| {
        address = request.uri().to_string();
        response.headers_mut().insert("sec-websocket-protocol", protocol.parse().unwrap());
        Ok(response)
    });
    Some((accepted.ok()?, address))
}

/// It stops listening when it is dropped.
pub struct Server {
    pub address: SocketAddr,
    connections: Arc<AtomicUsize>,
    stopped: Arc<AtomicBool>,
}

impl Server {
    pub fn start(serve: impl Fn(TcpStream) + Send + Sync + 'static) -> Self {
        Self::start_at("127.0.0.1", serve)
    }

    pub fn start_at(ip: &str, serve: impl Fn(TcpStream) + Send + Sync + 'static) -> Self {
        let (listener, serve) = (TcpListener::bind((ip, 0)).unwrap(), Arc::new(serve));
        let server = Self {
            address: listener.local_addr().unwrap(),
            connections: Arc::default(),
            stopped: Arc::default(),
        };
        let (connections, stopped) = (server.connections.clone(), server.stopped.clone());
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !stopped.load(Ordering::SeqCst)) {
                connections.fetch_add(1, Ordering::SeqCst);
                let serve = serve.clone();
                thread::spawn(move || serve(stream));
            }
        });
        server
    }

    pub fn http(answer: impl Fn(&Heard) -> Option<String> + Send + Sync + 'static) -> Self {
        Self::start(move |stream| serve_http(stream, &answer))
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// An entry for `probes` or `calls` that allows this server, and any Secret beside the parent.
    pub fn endpoint(&self, protocol: &str) -> Value {
        json!({"protocol": protocol, "to": [self.address.ip()], "ports": [self.port()], "secrets": ["*"]})
    }

    pub fn connections(&self) -> usize {
        self.connections.load(Ordering::SeqCst)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        _ = TcpStream::connect(self.address);
    }
}

#[derive(Clone, Debug)]
pub struct Heard {
    pub method: String,
    pub path: String,
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

impl Heard {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }
}

/// Where `answer` gives nothing, the connection stays silent until the client gives up.
pub fn serve_http(stream: impl Read + Write, answer: impl Fn(&Heard) -> Option<String>) {
    let mut stream = BufReader::new(stream);
    let head: Vec<String> =
        (&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let Some([method, path, _]) =
        head.first().and_then(|line| <[&str; 3]>::try_from(Vec::from_iter(line.split(' '))).ok())
    else {
        return;
    };
    let headers = head.iter().filter_map(|line| line.split_once(": "));
    let headers = headers.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
    let mut heard = Heard { method: method.into(), path: path.into(), headers, body: String::new() };
    let length = heard.header("content-length").parse().unwrap_or(0);
    _ = (&mut stream).take(length).read_to_string(&mut heard.body);
    match answer(&heard) {
        Some(text) => _ = stream.get_mut().write_all(text.as_bytes()).and_then(|()| stream.get_mut().flush()),
        None => _ = stream.read(&mut [0]),
    }
}

pub fn reply(code: u16, body: &str) -> Option<String> {
    Some(format!("HTTP/1.1 {code} X\r\ncontent-length: {}\r\n\r\n{body}", body.len()))
}

pub fn redirect(to: &str) -> Option<String> {
    Some(format!("HTTP/1.1 307 X\r\nlocation: {to}\r\ncontent-length: 0\r\n\r\n"))
}

/// An authority, and a certificate of its signing for `db.test`, which serves both sides.
pub struct Pki {
    authority: CertifiedIssuer<'static, KeyPair>,
    certificate: rcgen::Certificate,
    key: KeyPair,
}

impl Pki {
    #[allow(clippy::new_without_default, reason = "each is a different authority")]
    pub fn new() -> Self {
        Self::for_host("db.test")
    }

    /// For another name, or an IP address.
    pub fn for_host(host: &str) -> Self {
        let mut parameters = CertificateParams::default();
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        parameters.distinguished_name.push(rcgen::DnType::CommonName, "authority");
        let authority = CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
        let certificate =
            CertificateParams::new([host.to_owned()]).unwrap().signed_by(&key, &authority).unwrap();
        Self { authority, certificate, key }
    }

    pub fn secret_data(&self) -> Value {
        json!({"ca.crt": self.authority.pem(), "tls.crt": self.certificate.pem(), "tls.key": self.key.serialize_pem()})
    }

    pub fn server(
        &self,
        checks_clients: bool,
        serve: impl Fn(StreamOwned<ServerConnection, TcpStream>) + Send + Sync + 'static,
    ) -> Server {
        let secure = self.acceptor(checks_clients);
        Server::start(move |stream| serve(secure(stream)))
    }

    /// Takes the server's side of TLS on a connection.
    pub fn acceptor(
        &self,
        checks_clients: bool,
    ) -> impl Fn(TcpStream) -> StreamOwned<ServerConnection, TcpStream> + Send + Sync + use<> {
        #[expect(deprecated, reason = "ring is the one provider that is built in")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut roots = RootCertStore::empty();
        roots.add(self.authority.der().clone()).unwrap();
        let clients = match checks_clients {
            true => {
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build().unwrap()
            }
            false => WebPkiClientVerifier::no_client_auth(),
        };
        let config =
            ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
        let (chain, key) =
            (vec![self.certificate.der().clone()], self.key.serialize_der().try_into().unwrap());
        let config =
            Arc::new(config.with_client_cert_verifier(clients).with_single_cert(chain, key).unwrap());
        move |stream| StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream)
    }
}

//! Listens at each Service's cluster IP, and passes each connection to one of its Pods.

use std::{
    collections::BTreeMap,
    net::{Ipv4Addr, SocketAddr},
    sync::{Arc, Weak},
    time::Duration,
};

use rand::seq::IndexedRandom;
use serde_json::Value;
use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream},
    sync::watch,
};
use tokio_util::task::AbortOnDropHandle;

use super::{Node, items, probe::port_number, text};
use crate::support::condition;

pub struct Forwarders {
    node: Weak<Node>,
    /// Each with its Service as it is now, so that a change to that needs no new listener.
    listening: BTreeMap<SocketAddr, (watch::Sender<Value>, AbortOnDropHandle<()>)>,
}

impl Forwarders {
    pub fn new(node: &Arc<Node>) -> Self {
        Self { node: Arc::downgrade(node), listening: BTreeMap::new() }
    }

    /// Takes in an event about a Service.
    pub fn note(&mut self, service: Value, exists: bool) {
        let spec = &service["spec"];
        let Some(ip) = text(&spec["clusterIP"]).parse().ok().filter(Ipv4Addr::is_loopback) else { return };
        let ports = items(&spec["ports"]).iter().filter(|_| exists && spec["selector"].is_object());
        let wanted: Vec<SocketAddr> =
            ports.filter_map(|port| Some((ip, port_number(&port["port"], &[])?).into())).collect();
        self.listening.retain(|address, _| address.ip() != ip || wanted.contains(address));
        for address in wanted {
            let (latest, _) = self.listening.entry(address).or_insert_with(|| {
                let (latest, seen) = watch::channel(service.clone());
                (latest, AbortOnDropHandle::new(tokio::spawn(forward(self.node.clone(), address, seen))))
            });
            latest.send_replace(service.clone());
        }
    }
}

async fn forward(node: Weak<Node>, address: SocketAddr, service: watch::Receiver<Value>) {
    let listener = loop {
        match TcpListener::bind(address).await {
            Ok(listener) => break listener,
            Err(error) => eprintln!("the process node cannot listen on {address} yet: {error}"),
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    };
    loop {
        let Ok((mut client, _)) = listener.accept().await else { continue };
        let target = node.upgrade().and_then(|node| choose(&node, &service.borrow(), address.port()));
        // As with kube-proxy, a connection stays with its Pod whatever becomes of the Service.
        tokio::spawn(async move {
            let mut server = TcpStream::connect(target?).await.ok()?;
            client.set_nodelay(true).and(server.set_nodelay(true)).ok()?;
            copy_bidirectional(&mut client, &mut server).await.ok()
        });
    }
}

fn choose(node: &Node, service: &Value, port: u16) -> Option<SocketAddr> {
    let (spec, selector) = (&service["spec"], service["spec"]["selector"].as_object()?);
    let target = &items(&spec["ports"]).iter().find(|entry| entry["port"] == port)?["targetPort"];
    let endpoints: Vec<SocketAddr> = (node.pods().iter())
        .filter(|pod| service["metadata"]["namespace"] == *pod.namespace)
        .filter_map(|pod| {
            let object = pod.object();
            let is_selected = selector.iter().all(|(key, value)| object["metadata"]["labels"][key] == *value);
            let is_ready = condition(&object, "Ready")["status"] == "True"
                && object["metadata"]["deletionTimestamp"].is_null();
            let has_ended = matches!(text(&object["status"]["phase"]), "Succeeded" | "Failed");
            let serves = is_selected && !has_ended && (is_ready || spec["publishNotReadyAddresses"] == true);
            let port = port_number(target, items(&object["spec"]["containers"]))?;
            serves.then_some((pod.address, port).into())
        })
        .collect();
    endpoints.choose(&mut rand::rng()).copied()
}

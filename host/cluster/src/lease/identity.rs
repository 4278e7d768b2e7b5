//! A name that no other process has, and a way to know for certain that its process has ended.
//!
//! On Linux a process binds its identity as an abstract socket, which the kernel frees when it ends. A process in
//! the same network namespace, such as a restarted container, can see that and need not wait out the Lease.

use std::io;
use std::os::unix::net::UnixDatagram;

use homeostat_core::model::sha256::Sha256;

/// `NAME_PLACE_RANDOM`. It cannot be guessed, since the history port admits whoever names it.
pub struct Identity {
    pub text: String,
    /// Stands for the name, the boot of the kernel and the network namespace. None where nothing is bound.
    place: Option<String>,
    _bound: Option<UnixDatagram>,
}

#[cfg(target_os = "linux")]
fn bind(identity: &str) -> io::Result<UnixDatagram> {
    use std::os::linux::net::SocketAddrExt;
    let name = format!("homeostat/{}", Sha256::of(identity.as_bytes()).hex());
    UnixDatagram::bind_addr(&std::os::unix::net::SocketAddr::from_abstract_name(name)?)
}

#[cfg(not(target_os = "linux"))]
fn bind(_: &str) -> io::Result<UnixDatagram> {
    Err(io::ErrorKind::Unsupported.into())
}

fn place(name: &str) -> io::Result<String> {
    let boot = std::fs::read_to_string("/proc/sys/kernel/random/boot_id")?;
    let network = std::fs::read_link("/proc/self/ns/net")?;
    Ok(Sha256::of(format!("{name} {boot} {}", network.display()).as_bytes()).hex()[..12].into())
}

impl Identity {
    pub fn new(name: &str) -> Self {
        let random: u128 = rand::random();
        let placed = place(name).and_then(|place| {
            let text = format!("{name}_{place}_{random:032x}");
            Ok(Self { _bound: Some(bind(&text)?), place: Some(place), text })
        });
        placed.unwrap_or_else(|_| Self { text: format!("{name}_0_{random:032x}"), place: None, _bound: None })
    }

    /// False where it cannot be known.
    pub fn has_ended(&self, other: &str) -> bool {
        self.place.as_deref().is_some_and(|place| other.rsplit('_').nth(1) == Some(place))
            && bind(other).is_ok()
    }
}

/// The part of an identity that a person knows: the name of its Pod or its machine.
pub fn name_in(identity: &str) -> &str {
    identity.rsplitn(3, '_').nth(2).unwrap_or(identity)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn only_a_process_in_the_same_place_is_known_to_have_ended() {
        let [me, neighbour, stranger] = ["pod_a", "pod_a", "pod_b"].map(Identity::new);
        let texts = [neighbour.text.clone(), stranger.text.clone()];
        assert!(me.text != texts[0] && !me.has_ended(&texts[0]) && !me.has_ended(&me.text));
        drop((neighbour, stranger));
        assert!(me.has_ended(&texts[0]) && !me.has_ended(&texts[1]));
        assert_eq!(name_in(&me.text), "pod_a");
    }
}

//! A block of loopback addresses that no other node on this machine has.

use std::{
    net::{Ipv4Addr, UdpSocket},
    sync::atomic::{AtomicU32, Ordering},
};

/// Half for Pods and half for Services.
const ADDRESSES: u32 = 1 << 12;
const LEASE_PORT: u16 = 28_471;

pub struct Network {
    first: u32,
    given: AtomicU32,
    /// Only one socket can be bound to the block's address, and the kernel frees it however its process ends.
    _lease: UdpSocket,
}

impl Network {
    pub fn lease() -> Self {
        let attempt = |_| {
            // Clear of 127.0.0.0/12, where the system and other tests have their addresses.
            let first = Ipv4Addr::new(127, 0, 0, 0).to_bits() + rand::random_range(256..4000) * ADDRESSES;
            let lease = UdpSocket::bind((Ipv4Addr::from_bits(first + 1), LEASE_PORT)).ok()?;
            Some(Self { first, given: AtomicU32::new(2), _lease: lease })
        };
        (0..100).find_map(attempt).expect("the process node needs all of 127.0.0.0/8 to be loopback")
    }

    pub fn service_range(&self) -> String {
        format!("{}/{}", Ipv4Addr::from_bits(self.first + ADDRESSES / 2), 32 - (ADDRESSES / 2).ilog2())
    }

    /// One that has never been given out.
    pub fn next_address(&self) -> Ipv4Addr {
        let offset = self.given.fetch_add(1, Ordering::Relaxed);
        assert!(offset < ADDRESSES / 2, "the node has run out of addresses");
        Ipv4Addr::from_bits(self.first + offset)
    }
}

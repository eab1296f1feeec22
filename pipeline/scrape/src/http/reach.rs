//! Tells the public internet from the networks that only this machine or its company can reach.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr};

/// Where a client may connect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Anywhere,
    /// For addresses that someone other than the user has chosen.
    PublicOnly,
}

/// The error of a client that may reach only public addresses.
#[derive(Debug)]
pub struct PrivateAddress;

impl fmt::Display for PrivateAddress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the address is on this machine or on a private network")
    }
}

impl std::error::Error for PrivateAddress {}

impl Reach {
    /// The reach of an address that a site names: only a private site may point to another.
    pub(crate) fn like(site: &url::Url) -> Self {
        let addresses = site.socket_addrs(|| None).unwrap_or_default();
        let is_private = !addresses.is_empty() && addresses.iter().all(|it| !is_public(it.ip()));
        if is_private { Self::Anywhere } else { Self::PublicOnly }
    }
}

pub fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => {
            // Besides the usual private ranges: "this network", multicast and reserved, carriers' shared addresses,
            // protocol assignments, and benchmarking.
            let is_special = matches!(
                address.octets(),
                [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
            );
            !(is_special || address.is_private() || address.is_loopback() || address.is_link_local())
        }
        IpAddr::V6(address) => match address.segments() {
            // NAT64 and 6to4 lead to the IPv4 address that they hold.
            [0x64, 0xFF9B, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_public(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into())
            }
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

/// Judges a name that only a proxy can resolve.
pub fn is_public_name(host: &str) -> bool {
    const PRIVATE: [&str; 7] = ["localhost", "local", "internal", "lan", "corp", "home", "arpa"];
    host.trim_end_matches('.').rsplit_once('.').is_some_and(|(_, ending)| !PRIVATE.contains(&ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_addresses_are_known_in_each_spelling() {
        let private = "127.0.0.2 0.0.0.0 10.1.2.3 172.31.0.1 192.168.0.1 169.254.1.1 100.64.0.1 \
            :: ::1 fd00::1 fe80::1 ::ffff:10.1.2.3 64:ff9b::a01:203 2002:a01:203::";
        for address in private.split(' ') {
            assert!(!is_public(address.parse().unwrap()), "{address}");
        }
        for address in ["203.0.113.1", "::ffff:203.0.113.1", "2001:db8::1"] {
            assert!(is_public(address.parse().unwrap()), "{address}");
        }
        assert_eq!(["erp", "erp.internal.", "shop.example"].map(is_public_name), [false, false, true]);
    }
}

//! Chooses the proxy for a site from the environment, by the conventions that curl and most other programs follow.

use std::net::IpAddr;

use ureq::{Proxy, ProxyProtocol};
use url::Url;

pub fn for_site(site: &Url, variable: impl Fn(&str) -> Option<String>) -> Option<Proxy> {
    let setting = |name: &str| {
        let values = [name.to_owned(), name.to_uppercase()].map(|name| variable(&name));
        values.into_iter().flatten().find(|value| !value.trim().is_empty())
    };
    let exceptions = setting("no_proxy").unwrap_or_default().to_lowercase();
    if exceptions.split([',', ' ']).any(|exception| covers(exception, site)) {
        return None;
    }
    let address = setting(&format!("{}_proxy", site.scheme())).or_else(|| setting("all_proxy"))?;
    let proxy = Proxy::new(address.trim()).ok()?;
    matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https).then_some(proxy)
}

/// Whether an entry of `NO_PROXY` names the site.
fn covers(exception: &str, site: &Url) -> bool {
    let port = format!(":{}", site.port_or_known_default().unwrap_or_default());
    let exception = exception.strip_suffix(&port).unwrap_or(exception).trim_matches(['[', ']']);
    let host = site.host_str().unwrap_or_default().trim_matches(['[', ']']);
    if let Some(start) = exception.strip_suffix('*') {
        return host.starts_with(start);
    }
    if let Ok(address) = host.parse() {
        return is_in_network(address, exception).unwrap_or(false);
    }
    let domain = exception.trim_start_matches(['*', '.']);
    !domain.is_empty() && host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// Compares an address with another, or with a network such as `10.0.0.0/8`.
fn is_in_network(address: IpAddr, network: &str) -> Option<bool> {
    let (start, length) = network.split_once('/').unwrap_or((network, "128"));
    let equal_bits = match (address, start.parse().ok()?) {
        (address, start) if address == start => return Some(true),
        (IpAddr::V4(address), IpAddr::V4(start)) => (address.to_bits() ^ start.to_bits()).leading_zeros(),
        (IpAddr::V6(address), IpAddr::V6(start)) => (address.to_bits() ^ start.to_bits()).leading_zeros(),
        _ => return None,
    };
    Some(equal_bits >= length.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_names_domains_addresses_and_networks() {
        let exceptions = "Corp.invalid, .lan.invalid,192.0.2.0/25,2001:db8::1,shop.invalid:8080";
        for (site, is_direct) in [
            ("http://corp.invalid", true),
            ("http://www.corp.invalid", true),
            ("http://othercorp.invalid", false),
            ("http://a.lan.invalid", true),
            ("http://192.0.2.127", true),
            ("http://192.0.2.128", false),
            ("http://[2001:db8::1]", true),
            ("http://shop.invalid:8080", true),
            ("http://shop.invalid", false),
        ] {
            let variable = |name: &str| match name {
                "NO_PROXY" => Some(exceptions.to_owned()),
                "ALL_PROXY" => Some("proxy.invalid:3128".to_owned()),
                _ => None,
            };
            assert_eq!(for_site(&site.parse().unwrap(), variable).is_none(), is_direct, "{site}");
        }
    }
}

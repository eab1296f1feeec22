//! Opens a client's connections. It adds two things to ureq's own connector.
//!
//! It keeps a client within its `Reach`. The addresses that are checked are the very ones that are then connected to.
//!
//! It hands an `http` request to a proxy whole, with the site in its first line. ureq would ask for a tunnel, which
//! most proxies open only to the port of `https`.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use ureq::config::Config;
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, DefaultConnector, NextTimeout, Transport,
};
use ureq::{Error, Proxy};

use super::reach::{PrivateAddress, Reach, is_public, is_public_name};

#[derive(Debug)]
pub struct SiteConnector {
    inner: DefaultConnector,
    reach: Reach,
    has_proxy: bool,
}

/// A connection to a proxy, for one request.
#[derive(Debug)]
struct Forwarded {
    proxy: Box<dyn Transport>,
    /// What has to be added to the request. It is None once that is sent.
    additions: Option<Additions>,
}

#[derive(Debug)]
struct Additions {
    /// `http://HOST:PORT`, which goes before the path.
    site: String,
    /// The header with the proxy's user and password, if it has any.
    login: String,
}

impl SiteConnector {
    pub fn new(settings: &Config, reach: Reach) -> Self {
        Self { inner: DefaultConnector::new(), reach, has_proxy: settings.proxy().is_some() }
    }

    fn is_within_reach(&self, details: &ConnectionDetails) -> bool {
        match details.config.proxy() {
            _ if self.reach == Reach::Anywhere => true,
            // ureq comes back here to connect to the proxy itself, which the user has chosen.
            None if self.has_proxy => true,
            None => details.addrs.iter().all(|it| is_public(it.ip())),
            Some(_) => match details.resolver.resolve(details.uri, details.config, details.timeout) {
                Ok(addresses) => addresses.iter().all(|it| is_public(it.ip())),
                Err(_) => details.uri.host().is_some_and(is_public_name),
            },
        }
    }

    fn forward(&self, details: &ConnectionDetails, proxy: &Proxy) -> Result<Box<dyn Transport>, Error> {
        let direct = super::client(Duration::MAX).tls_config(details.config.tls_config().clone()).build();
        let to_proxy = ConnectionDetails {
            uri: proxy.uri(),
            addrs: details.resolver.resolve(proxy.uri(), details.config, details.timeout)?,
            config: &direct,
            current_time: details.current_time.clone(),
            run_connector: details.run_connector.clone(),
            register_shutdown: details.register_shutdown.clone(),
            ..*details
        };
        let port = details.uri.port_u16().map(|port| format!(":{port}")).unwrap_or_default();
        let site = format!("http://{}{port}", details.uri.host().unwrap_or_default());
        let login = proxy.username().map(|user| {
            let login = BASE64_STANDARD.encode(format!("{user}:{}", proxy.password().unwrap_or_default()));
            format!("Proxy-Authorization: Basic {login}\r\n")
        });
        Ok(Box::new(Forwarded {
            proxy: self.inner.connect(&to_proxy, None)?.ok_or(Error::ConnectionFailed)?,
            additions: Some(Additions { site, login: login.unwrap_or_default() }),
        }))
    }
}

impl Connector for SiteConnector {
    type Out = Box<dyn Transport>;

    fn connect(&self, details: &ConnectionDetails, chained: Option<()>) -> Result<Option<Self::Out>, Error> {
        match details.config.proxy() {
            _ if !self.is_within_reach(details) => Err(Error::Other(Box::new(PrivateAddress))),
            Some(proxy) if !details.needs_tls() => self.forward(details, proxy).map(Some),
            _ => self.inner.connect(details, chained),
        }
    }
}

impl Transport for Forwarded {
    fn buffers(&mut self) -> &mut dyn Buffers {
        self.proxy.buffers()
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), Error> {
        let Some(Additions { site, login }) = self.additions.take() else {
            return self.proxy.transmit_output(amount, timeout);
        };
        let output = self.proxy.buffers().output();
        let (head, room) = (&output[..amount], output.len());
        let after =
            |byte| head.iter().position(|it| *it == byte).map(|at| at + 1).ok_or(Error::ConnectionFailed);
        let (path, headers) = (after(b' ')?, after(b'\n')?);
        let head = [&head[..path], site.as_bytes(), &head[path..headers], login.as_bytes(), &head[headers..]]
            .concat();
        head.chunks(room).try_for_each(|chunk| {
            self.proxy.buffers().output()[..chunk.len()].copy_from_slice(chunk);
            self.proxy.transmit_output(chunk.len(), timeout)
        })
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        self.proxy.await_input(timeout)
    }

    /// Keeps the connection from being used again, since only its first request is completed.
    fn is_open(&mut self) -> bool {
        false
    }
}

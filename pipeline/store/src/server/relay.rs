//! Passes sqlx's connections on to a server, over TLS.
//!
//! The relay listens on loopback, where other users of the machine could connect too, and so borrow the client's
//! certificate. It therefore serves only a client whose first message has a random key as the application's name.

use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};

use galley_model::lock;
use memchr::memmem::find;
use sqlx::Error;
use sqlx::postgres::PgConnectOptions;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional_with_sizes};
use tokio::net::{TcpListener, TcpStream};

use super::tls::{Route, Stream};

/// The name under which the server lists Galley's connections.
pub const APPLICATION: &str = "galley";
/// PostgreSQL takes no longer first message.
const STARTUP_BYTES: u32 = 10_000;
const BUFFER_BYTES: usize = 1 << 16;

struct Relay {
    route: Route,
    key: String,
    /// The connection that showed that the server can be trusted, until a client takes it.
    first: Mutex<Option<Stream>>,
}

/// Starts a relay on the current runtime, and returns `options` changed to lead to it.
pub async fn start(
    options: PgConnectOptions,
    route: Route,
    first: Stream,
) -> Result<PgConnectOptions, Error> {
    let mut key = [0; 16];
    getrandom::fill(&mut key).map_err(|error| io::Error::other(error.to_string()))?;
    let key = format!("{:032x}", u128::from_le_bytes(key));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let options =
        options.hostaddr(Ipv4Addr::LOCALHOST).port(listener.local_addr()?.port()).application_name(&key);
    let relay = Arc::new(Relay { route, key, first: Mutex::new(Some(first)) });
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            // A failure closes the connection, which sqlx then reports.
            tokio::spawn(relay.clone().serve(client));
        }
    });
    Ok(options)
}

impl Relay {
    async fn serve(self: Arc<Self>, mut client: TcpStream) -> Result<(), Error> {
        client.set_nodelay(true)?;
        let length = client.read_u32().await?;
        let mut startup = vec![0; length.min(STARTUP_BYTES).saturating_sub(4) as usize];
        client.read_exact(&mut startup).await?;
        let Some(at) = find(&startup, self.key.as_bytes()) else { return Ok(()) };
        let startup = [&startup[..at], APPLICATION.as_bytes(), &startup[at + self.key.len()..]].concat();

        let first = lock(&self.first).take();
        let server = if first.is_some() { first } else { self.route.connect().await? };
        let Some(mut server) = server else { return Ok(()) };
        server.write_all(&[&(startup.len() as u32 + 4).to_be_bytes()[..], &startup].concat()).await?;
        server.flush().await?;
        copy_bidirectional_with_sizes(&mut client, &mut server, BUFFER_BYTES, BUFFER_BYTES).await?;
        Ok(())
    }
}

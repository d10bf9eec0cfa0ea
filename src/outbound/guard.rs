//! Which addresses a request may reach. Names are checked as they resolve, so they cannot change in between.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, LazyLock};

use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// For a URL from an instance admin: private networks too.
    Private,
    /// For a URL from anyone else.
    Public,
}

impl Reach {
    pub fn of(trusted: bool) -> Self {
        if trusted { Self::Private } else { Self::Public }
    }
}

/// Link-local ranges, and the cloud metadata services that live outside them.
static NEVER: LazyLock<Vec<IpNet>> =
    LazyLock::new(|| networks("169.254.0.0/16 fe80::/10 fd00:ec2::254/128 100.100.100.200/32"));

/// What IANA's special-purpose registries list as not globally reachable, with multicast and tunnels.
static NOT_PUBLIC: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    networks(
        "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.168.0.0/16
         198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
         ::/3 2001::/23 2001:db8::/32 2002::/16 3fff::/20 4000::/2 8000::/1",
    )
});

fn networks(list: &str) -> Vec<IpNet> {
    list.split_whitespace().map(|network| network.parse().expect("the lists above are well formed")).collect()
}

pub(super) struct Guard<'a> {
    pub reach: Reach,
    allowed: &'a [IpNet],
}

impl<'a> Guard<'a> {
    pub fn new(reach: Reach, allowed: &'a [IpNet]) -> Self {
        Self { reach, allowed }
    }

    pub fn check_url(&self, url: &Url) -> Result<(), String> {
        match url.host() {
            Some(Host::Ipv4(address)) => self.check(address.into()),
            Some(Host::Ipv6(address)) => self.check(address.into()),
            Some(Host::Domain(_)) | None => Ok(()),
        }
    }

    pub fn check(&self, address: IpAddr) -> Result<(), String> {
        let address = unwrap_ipv4(address);
        let within = |networks: &[IpNet]| networks.iter().any(|network| network.contains(&address));
        if within(&NEVER) {
            return Err("its address is link-local, and Toolgate never connects to those".into());
        }
        if self.reach == Reach::Public && within(&NOT_PUBLIC) && !within(self.allowed) {
            return Err(
                "its address is not public; an instance admin can add it to `allowed_networks`".into()
            );
        }
        Ok(())
    }
}

/// The IPv4 address that a mapped or NAT64 address stands for.
fn unwrap_ipv4(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(v6) if v6.segments()[..6] == [0x64, 0xff9b, 0, 0, 0, 0] => {
            Ipv4Addr::from_bits(v6.to_bits() as u32).into()
        }
        other => other.to_canonical(),
    }
}

pub(super) struct Resolver {
    reach: Reach,
    allowed: Arc<[IpNet]>,
}

impl Resolver {
    pub fn new(reach: Reach, allowed: Arc<[IpNet]>) -> Self {
        Self { reach, allowed }
    }
}

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let (reach, allowed) = (self.reach, self.allowed.clone());
        Box::pin(async move {
            let guard = Guard::new(reach, &allowed);
            let (permitted, refused): (Vec<SocketAddr>, Vec<SocketAddr>) =
                tokio::net::lookup_host((name.as_str(), 0))
                    .await?
                    .partition(|found| guard.check(found.ip()).is_ok());
            if let ([], [first, ..]) = (&permitted[..], &refused[..]) {
                guard.check(first.ip())?;
            }
            Ok(Box::new(permitted.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn permits(reach: Reach, allowed: &str, host: &str) -> bool {
        Guard::new(reach, &networks(allowed)).check_url(&format!("http://{host}/").parse().unwrap()).is_ok()
    }

    #[test]
    fn link_local_addresses_are_refused_in_every_spelling_whatever_is_allowed() {
        for host in ["169.254.1.1", "0xa9fe0101", "[::ffff:169.254.1.1]", "[64:ff9b::a9fe:101]", "[fe80::1]"]
        {
            assert!(!permits(Reach::Private, "0.0.0.0/0 ::/0", host), "{host}");
        }
    }

    #[test]
    fn private_addresses_need_an_admin_or_an_allowed_network() {
        for host in
            ["127.0.0.1", "0.0.0.0", "10.1.2.3", "100.64.0.1", "[::1]", "[fc00::1]", "[::ffff:10.1.2.3]"]
        {
            assert!(permits(Reach::Private, "", host), "{host}");
            assert!(!permits(Reach::Public, "", host), "{host}");
        }
        assert!(permits(Reach::Public, "10.1.0.0/16", "10.1.2.3"));
        assert!(!permits(Reach::Public, "10.1.0.0/16", "10.2.2.3"));
    }

    #[test]
    fn public_addresses_are_open_to_all() {
        assert!(permits(Reach::Public, "", "93.184.215.14"));
        assert!(permits(Reach::Public, "", "[2606:4700::1]"));
    }
}

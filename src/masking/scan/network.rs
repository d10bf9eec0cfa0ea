//! IP and MAC addresses.

use std::net::Ipv6Addr;

use super::Scan;
use crate::masking::detectors::Id;

const IP_ADDRESS: Id = Id::named("ip_address");
const MAC_ADDRESS: Id = Id::named("mac_address");

impl Scan<'_> {
    /// Returns the end of anything written like an address, reported or not: it is no other kind of number.
    pub(super) fn ipv4(&mut self, start: usize) -> Option<usize> {
        let text = self.text;
        let mut end = start;
        for octet in 0..4 {
            let from = if octet == 0 { start } else { (text.at(end) == b'.').then_some(end + 1)? };
            end = text.digits_end(from);
            (end - from <= 3).then(|| self.source[from..end].parse::<u8>().ok())??;
        }
        let is_longer = text.at(end).is_ascii_alphanumeric()
            || text.at(end) == b'.' && text.at(end + 1).is_ascii_digit()
            || text.before(start, 1) == b'.' && text.before(start, 2).is_ascii_digit();
        if is_longer {
            return None;
        }
        // As in `Chrome/120.0.0.0`.
        let is_product_version = text.before(start, 1) == b'/'
            && text.at(text.run_start(start - 1, |byte| byte.is_ascii_alphabetic())).is_ascii_uppercase();
        if !is_product_version && text.at(start) != b'0' && !self.labels(start).vetoed.contains(IP_ADDRESS) {
            self.found(IP_ADDRESS, start..end);
        }
        Some(end)
    }

    pub(super) fn hex_address(&mut self, colon: usize) -> Option<usize> {
        let text = self.text;
        let mut start = text.run_start(colon, |byte| byte.is_ascii_hexdigit() || byte == b':');
        let run_end = text.run_end(colon, |byte| byte.is_ascii_hexdigit() || matches!(byte, b':' | b'.'));
        // The run may start in the label, as in `source:2001:db8::1`.
        if !text.starts_word(start) || text.at(start) == b':' && text.at(start + 1) != b':' {
            start = text.run_end(start, |byte| byte != b':') + 1;
        }
        let mut run = self.source[start..run_end].trim_end_matches('.');
        if !run.ends_with("::") {
            run = run.trim_end_matches(':');
        }
        let end = start + run.len();
        if !text.at(end).is_ascii_alphanumeric()
            && (run.len() >= "0:0:0:0:0:0:0:0".len() || run.contains("::"))
        {
            if run.len() == 17 && run.split(':').all(|pair| pair.len() == 2) {
                self.found(MAC_ADDRESS, start..end);
            } else if run.len() > 5
                && run.bytes().any(|byte| byte.is_ascii_digit())
                && run.parse::<Ipv6Addr>().is_ok()
            {
                self.found(IP_ADDRESS, start..end);
            }
        }
        Some(run_end)
    }
}

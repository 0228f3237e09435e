//! Fetches a file and takes it out of its archive.

use crate::files::sha256;
use crate::progress::Progress;
use anyhow::{Context, Result, ensure};
use flate2::read::MultiGzDecoder;
use std::io::{Cursor, Read};
use std::sync::Arc;
use std::time::Duration;
use ureq::tls::TlsConfig;

/// No dataset comes near this size, packed or not.
const LARGEST: u64 = 1 << 30;

/// The unpacked content at `url`. It must have this checksum, if one is given.
pub(super) fn download(url: &str, checksum: Option<&str>) -> Result<Vec<u8>> {
    let verified = || {
        let mut files = unpack(url, fetch(url)?)?;
        files.sort_by_key(Vec::len);
        let Some(expected) = checksum else { return files.pop().context("the archive is empty") };
        let file = files.into_iter().find(|file| sha256(file) == expected);
        file.with_context(|| format!("its checksum is not {expected}"))
    };
    verified().with_context(|| format!("cannot download {url}"))
}

fn fetch(url: &str) -> Result<Vec<u8>> {
    #[expect(deprecated, reason = "the other provider takes minutes to build; the data is public")]
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    let mut config = ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(ring).build())
        .timeout_connect(Some(Duration::from_secs(20)))
        .timeout_recv_response(Some(Duration::from_secs(60)))
        .timeout_recv_body(Some(Duration::from_secs(1800)));
    // A proxy named in the environment could not reach this machine's own servers.
    if url.starts_with("http://127.0.0.1:") {
        config = config.proxy(None);
    }
    let body = config.build().new_agent().get(url).call()?.into_body();
    let name = url.rsplit('/').next().unwrap_or(url);
    let progress = Progress::bytes(name.to_owned(), body.content_length());
    read_all(progress.watch(body.into_reader()))
}

fn unpack(url: &str, bytes: Vec<u8>) -> Result<Vec<Vec<u8>>> {
    if url.ends_with(".zip") {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
        (0..archive.len()).map(|index| read_all(archive.by_index(index)?)).collect()
    } else if url.ends_with(".gz") {
        Ok(vec![read_all(MultiGzDecoder::new(bytes.as_slice()))?])
    } else {
        Ok(vec![bytes])
    }
}

fn read_all(reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(LARGEST + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= LARGEST, "it is larger than {LARGEST} bytes");
    Ok(bytes)
}

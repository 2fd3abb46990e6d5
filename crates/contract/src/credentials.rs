use std::path::Path;
use std::{fs, io};

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    PKCS_ECDSA_P256_SHA256,
};

/// The certificate that the driver and executors of one attempt show each other, and its authority.
///
/// The authority's key is dropped once it has signed, so no other certificate can ever join the attempt.
#[derive(Clone)]
pub struct Credentials {
    /// The authority's certificate, in PEM.
    pub authority: String,
    /// The certificate of every process, in PEM.
    pub certificate: String,
    /// That certificate's private key, in PEM.
    pub key: String,
}

/// The system gave no randomness for a key.
#[derive(Debug, thiserror::Error)]
#[error("cannot make a certificate: {0}")]
pub struct CredentialsError(#[from] rcgen::Error);

impl Credentials {
    /// The name in every certificate. Peers are trusted for their authority, not their address.
    pub const PEER_NAME: &str = "firesteel.invalid";

    /// The files of the launch folder that hold the authority, the certificate and the key.
    pub const FILES: [&str; 3] = ["ca.crt", "tls.crt", "tls.key"];

    /// Makes credentials for a new attempt. Each pair of executors shakes hands, and P-256 does that fastest.
    pub fn generate() -> Result<Self, CredentialsError> {
        let mut authority = CertificateParams::default();
        authority.distinguished_name.push(DnType::CommonName, "Firesteel attempt");
        authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        let authority =
            CertifiedIssuer::self_signed(authority, KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256)?)?;

        let mut peer = CertificateParams::new([Self::PEER_NAME.to_owned()])?;
        peer.distinguished_name.push(DnType::CommonName, Self::PEER_NAME);
        peer.extended_key_usages =
            vec![ExtendedKeyUsagePurpose::ServerAuth, ExtendedKeyUsagePurpose::ClientAuth];
        let key = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256)?;
        let certificate = peer.signed_by(&key, &authority)?.pem();
        Ok(Self { authority: authority.pem(), certificate, key: key.serialize_pem() })
    }

    /// The name and content of each file to put in the launch folder.
    pub fn into_files(self) -> impl Iterator<Item = (String, String)> {
        Self::FILES.map(str::to_owned).into_iter().zip([self.authority, self.certificate, self.key])
    }

    /// Reads the credentials from a launch folder.
    pub fn read(folder: &Path) -> io::Result<Self> {
        let [authority, certificate, key] = Self::FILES.map(|name| fs::read_to_string(folder.join(name)));
        Ok(Self { authority: authority?, certificate: certificate?, key: key? })
    }
}

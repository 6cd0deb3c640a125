import { type KeyObject, randomBytes, sign } from "node:crypto";
import forge from "node-forge";

const { asn1, pki } = forge;
type Node = forge.asn1.Asn1;

const DAY_MS = 86_400_000;
const DNS_NAME = 2;
const IP_ADDRESS = 7;

export interface Issuer {
  name: string;
  key: KeyObject;
}

function publicKeyOf(key: KeyObject): forge.pki.rsa.PublicKey {
  const { n, e } = pki.privateKeyFromPem(key.export({ type: "pkcs1", format: "pem" }).toString());
  return pki.setRsaPublicKey(n, e);
}

function issueCertificate(issuer: Issuer, subject: Issuer, days: number, extensions: object[]): string {
  const cert = pki.createCertificate();
  cert.publicKey = publicKeyOf(subject.key);
  // A serial number must be positive (RFC 5280 4.1.2.2), and its DER must have no leading zero.
  cert.serialNumber = `4${randomBytes(16).toString("hex").slice(1)}`;
  cert.validity.notBefore = new Date(Date.now() - 2 * DAY_MS);
  cert.validity.notAfter = new Date(Date.now() + days * DAY_MS);
  cert.setSubject([{ name: "commonName", value: subject.name }]);
  cert.setIssuer([{ name: "commonName", value: issuer.name }]);
  cert.setExtensions([{ name: "subjectKeyIdentifier" }, ...extensions]);
  // forge signs in JavaScript, some thirty times slower than Node, so it is given a key that signs through Node.
  const signer = {
    sign: () => {
      const signed = Buffer.from(asn1.toDer(cert.tbsCertificate).getBytes(), "binary");
      return sign("sha256", signed, issuer.key).toString("binary");
    },
  };
  cert.sign(signer as unknown as forge.pki.rsa.PrivateKey, forge.md.sha256.create());
  return pki.certificateToPem(cert).replaceAll("\r\n", "\n");
}

export const sequence = (parts: Node[]): Node =>
  asn1.create(asn1.Class.UNIVERSAL, asn1.Type.SEQUENCE, true, parts);
export const tagged = (tag: number, content: Node[] | string): Node =>
  asn1.create(asn1.Class.CONTEXT_SPECIFIC, tag, Array.isArray(content), content);

/** Permits these domains and their subdomains, and no IP address. forge cannot encode this (RFC 5280 4.2.1.10). */
function nameConstraints(domains: readonly string[]): Node {
  const permitted = domains.map((domain) => sequence([tagged(DNS_NAME, domain)]));
  // An address and mask of zeros cover every IPv4 address in 8 bytes, and every IPv6 address in 32.
  const excluded = [8, 32].map((length) => sequence([tagged(IP_ADDRESS, "\0".repeat(length))]));
  return sequence([tagged(0, permitted), tagged(1, excluded)]);
}

/** Python 3.13's strict mode insists on the critical basic constraints, the key usage and the key id. */
export function caCertificate(issuer: Issuer, domains: readonly string[]): string {
  return issueCertificate(issuer, issuer, 3650, [
    { name: "basicConstraints", critical: true, cA: true, pathLenConstraint: 0 },
    { name: "keyUsage", critical: true, keyCertSign: true, cRLSign: true },
    { id: "2.5.29.30", critical: true, value: nameConstraints(domains) },
  ]);
}

/** A leaf is valid for a year, since Apple's platforms accept at most 398 days. */
export function leafCertificate(issuer: Issuer, key: KeyObject, hosts: readonly string[]): string {
  const issuerKeyId = pki
    .getPublicKeyFingerprint(publicKeyOf(issuer.key), { type: "RSAPublicKey" })
    .getBytes();
  return issueCertificate(issuer, { name: "faultgate fake", key }, 365, [
    { name: "basicConstraints", critical: true, cA: false },
    { name: "keyUsage", critical: true, digitalSignature: true, keyEncipherment: true },
    { name: "extKeyUsage", serverAuth: true },
    { name: "authorityKeyIdentifier", keyIdentifier: issuerKeyId },
    { name: "subjectAltName", altNames: hosts.map((value) => ({ type: DNS_NAME, value })) },
  ]);
}

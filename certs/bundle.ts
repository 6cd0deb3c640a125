import { X509Certificate } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { rootCertificates } from "node:tls";

const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

export function certificatesIn(pem: string): string[] {
  return pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
}

export function derOf(certificate: string): Buffer {
  return Buffer.from(certificate.replace(/-----[A-Z ]+-----/g, ""), "base64");
}

/** Gives the certificates in a file, or nothing if there is no such file. */
export function readRoots(path: string | undefined): string[] | undefined {
  return path && existsSync(path) ? certificatesIn(readFileSync(path, "utf8")) : undefined;
}

export function systemRoots(): string[] {
  return readRoots(SYSTEM_BUNDLES.find((path) => existsSync(path))) ?? [...rootCertificates];
}

/**
 * Adds our CA to the roots that a client already trusted. A variable that names a bundle replaces the
 * system's roots, so with our CA alone a model's API would stop verifying.
 */
export function mergeBundle(roots: readonly string[], ca: string): string {
  // Clients take the first root with the issuer's name, which must not be one for other hosts.
  const name = new X509Certificate(ca).subject.replace("CN=", "");
  const others = roots.filter((root) => !derOf(root).includes(name));
  return `${[...others, ca.trim()].join("\n")}\n`;
}

import forge from "node-forge";
import { certificatesIn, derOf } from "./bundle.ts";
import { sequence, tagged } from "./x509.ts";

const { asn1 } = forge;
type Node = forge.asn1.Asn1;

const OIDS = {
  data: "1.2.840.113549.1.7.1",
  certBag: "1.2.840.113549.1.12.10.1.3",
  x509Certificate: "1.2.840.113549.1.9.22.1",
  friendlyName: "1.2.840.113549.1.9.20",
  javaTrustedKeyUsage: "2.16.840.1.113894.746875.1.1",
  anyExtendedKeyUsage: "2.5.29.37.0",
};

const primitive = (type: forge.asn1.Type, bytes: string): Node =>
  asn1.create(asn1.Class.UNIVERSAL, type, false, bytes);
const set = (parts: Node[]): Node => asn1.create(asn1.Class.UNIVERSAL, asn1.Type.SET, true, parts);
const explicit = (part: Node): Node => tagged(0, [part]);
const oid = (id: string): Node => primitive(asn1.Type.OID, asn1.oidToDer(id).getBytes());

function dataContent(content: Node): Node {
  const der = primitive(asn1.Type.OCTETSTRING, asn1.toDer(content).getBytes());
  return sequence([oid(OIDS.data), explicit(der)]);
}

function trustedBag(certificate: string, index: number): Node {
  const der = primitive(asn1.Type.OCTETSTRING, derOf(certificate).toString("binary"));
  return sequence([
    oid(OIDS.certBag),
    explicit(sequence([oid(OIDS.x509Certificate), explicit(der)])),
    set([
      sequence([oid(OIDS.friendlyName), set([primitive(asn1.Type.BMPSTRING, `root-${index}`)])]),
      sequence([oid(OIDS.javaTrustedKeyUsage), set([oid(OIDS.anyExtendedKeyUsage)])]),
    ]),
  ]);
}

/**
 * Builds a PKCS #12 file (RFC 7292) with no password. Java counts a certificate as trusted only if its bag
 * has Oracle's key-usage attribute, which forge's own PKCS #12 writer leaves out.
 */
export function javaTruststore(bundle: string): Buffer {
  const bags = sequence(certificatesIn(bundle).map(trustedBag));
  const store = sequence([primitive(asn1.Type.INTEGER, "\x03"), dataContent(sequence([dataContent(bags)]))]);
  return Buffer.from(asn1.toDer(store).getBytes(), "binary");
}

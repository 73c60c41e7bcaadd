package certificates

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
)

// Own is the operator's certificate, in two PEM files.
type Own struct {
	certFile, keyFile string
	current           atomic.Pointer[tls.Certificate]
	// The files from which current came.
	certPEM, keyPEM []byte
}

// OpenOwn reads a certificate with its chain, and its key.
func OpenOwn(certFile, keyFile string) (*Own, error) {
	o := &Own{certFile: certFile, keyFile: keyFile}
	_, err := o.reload()
	return o, err
}

// reload reports whether the files hold another certificate. While they are unusable,
// as when only one has been replaced, the last good one stays.
func (o *Own) reload() (changed bool, err error) {
	certPEM, err := readPEM(o.certFile)
	if err != nil {
		return false, err
	}
	keyPEM, err := readPEM(o.keyFile)
	if err != nil {
		return false, err
	}
	if o.current.Load() != nil && bytes.Equal(certPEM, o.certPEM) && bytes.Equal(keyPEM, o.keyPEM) {
		return false, nil
	}
	pair, err := parsePair(certPEM, keyPEM)
	if err != nil {
		return false, err
	}
	o.certPEM, o.keyPEM = certPEM, keyPEM
	o.current.Store(&pair)
	return true, nil
}

// parsePair refuses a chain with a part missing, which crypto/tls would skip. Desktop
// browsers make up for that, so only visitors' phones would show the fault.
func parsePair(certPEM, keyPEM []byte) (tls.Certificate, error) {
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	switch {
	case err != nil && bytes.Contains(keyPEM, []byte("ENCRYPTED")):
		return pair, errors.New("the key has a passphrase; remove it with openssl pkey")
	case err != nil:
		return pair, fmt.Errorf("%w; give PEM files, with the key's own certificate before its chain", err)
	case len(pair.Certificate) != bytes.Count(certPEM, []byte("BEGIN CERTIFICATE-")):
		return pair, errors.New("a certificate of the chain is cut short or damaged; each BEGIN and END must start its own line")
	}
	return pair, nil
}

// readPEM drops byte-order marks, behind which a block would be skipped without a word.
func readPEM(name string) ([]byte, error) {
	data, err := os.ReadFile(name)
	return bytes.ReplaceAll(data, []byte("\ufeff"), nil), err
}

// certificate returns nil if o is.
func (o *Own) certificate() *tls.Certificate {
	if o == nil {
		return nil
	}
	return o.current.Load()
}

// covering returns the certificate if it names host, and otherwise nil.
func (o *Own) covering(host string) *tls.Certificate {
	if c := o.certificate(); c != nil && c.Leaf.VerifyHostname(host) == nil {
		return c
	}
	return nil
}

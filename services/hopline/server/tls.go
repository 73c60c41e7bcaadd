package server

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// tlsWithCA returns settings that trust the certificates in a PEM file, or nil
// if path is empty.
func tlsWithCA(flag, path string) (*tls.Config, error) {
	if path == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s: %s holds no PEM certificate", flag, path)
	}
	return &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}, nil
}

// clientTLS loads the files of the flags --SERVER-ca, -cert and -key. It returns
// nil if none is set.
func clientTLS(server, ca, cert, key string) (*tls.Config, error) {
	if (cert == "") != (key == "") {
		return nil, fmt.Errorf("--%[1]s-cert and --%[1]s-key need each other", server)
	}
	config, err := tlsWithCA("--"+server+"-ca", ca)
	if err != nil || cert == "" {
		return config, err
	}
	pair, err := tls.LoadX509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("--%[1]s-cert and --%[1]s-key: %[2]w", server, err)
	}
	if config == nil {
		config = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}

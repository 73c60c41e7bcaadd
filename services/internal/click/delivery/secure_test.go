package delivery

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"hash"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/segmentio/kafka-go"
)

const secureBrokerSettings = `process.roles=broker,controller
node.id=1
controller.quorum.voters=1@%[2]s
listeners=SASL_SSL://%[1]s,CONTROLLER://%[2]s,PLAINTEXT://%[3]s
advertised.listeners=SASL_SSL://%[1]s,PLAINTEXT://%[3]s
controller.listener.names=CONTROLLER
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL
log.dirs=kafka.data
log.cleaner.dedupe.buffer.size=8388608
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
group.initial.rebalance.delay.ms=0
ssl.keystore.type=PEM
ssl.keystore.location=broker.pem
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_hopline="secret";
listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
`

func TestTLSAndEverySASLMechanism(t *testing.T) {
	needKafka(t) // which also means that scripts/cluster has what it needs
	secure := startSecureBroker(t)
	for _, mechanism := range []string{"plain", "scram-sha-256", "SCRAM-SHA-512"} {
		settings := secure
		settings.SASL, settings.Topic = mechanism, mechanism
		topic, sink := topic{TB: t, Kafka: settings}.installed(), new(ledger)
		s := topic.shipper()
		record(s, 10)
		stopShipper, stopConsumer := start(t, s.Run), start(t, topic.consumer(sink, "").Run)
		sink.await(t, 10)
		stopShipper()
		stopConsumer()
	}

	// This broker, unlike the shared one, creates topics when asked about them, as is the default.
	t.Run("a deleted topic comes back as configured", func(t *testing.T) { deletedTopicComesBack(t, secure) })

	wrong, untrusted := secure, secure
	wrong.Password, untrusted.TLS = "wrong", &tls.Config{}
	if err := reach(t, wrong); !errors.Is(err, kafka.SASLAuthenticationFailed) {
		t.Errorf("a wrong password: %v", err)
	}
	if err := reach(t, untrusted); !errors.As(err, new(*tls.CertificateVerificationError)) {
		t.Errorf("an unknown authority: %v", err)
	}
}

func reach(t *testing.T, settings Kafka) error {
	c, err := newCluster(settings)
	must(t, err)
	defer c.disconnect()
	_, err = c.ensureClickTopic(t.Context())
	return err
}

func startSecureBroker(t *testing.T) Kafka {
	dir, addresses := t.TempDir(), freeAddresses(t, 3)
	keyPair, trust := loopbackCertificate(t)
	must(t, os.WriteFile(filepath.Join(dir, "broker.pem"), keyPair, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "kafka.conf"), fmt.Appendf(nil, secureBrokerSettings, addresses...), 0o600))
	script := func(action string) {
		if out, err := exec.Command("../../../../scripts/cluster", action, dir, "kafka").CombinedOutput(); err != nil {
			t.Fatalf("cluster %s: %v\n%s", action, err, out)
		}
	}
	t.Cleanup(func() { script("down") })
	script("up")

	settings := Kafka{Brokers: []string{addresses[0].(string)}, Partitions: 1, TLS: trust, SASL: "plain", User: "hopline", Password: "secret"}
	admin, err := newCluster(settings)
	must(t, err)
	defer admin.disconnect()
	addScramUser(t, admin, kafka.ScramMechanismSha256, sha256.New)
	addScramUser(t, admin, kafka.ScramMechanismSha512, sha512.New)
	return settings
}

func addScramUser(t *testing.T, admin *cluster, mechanism kafka.ScramMechanism, digest func() hash.Hash) {
	const iterations = 4096
	salt := []byte("0123456789abcdef")
	salted, err := pbkdf2.Key(digest, admin.Password, salt, iterations, digest().Size())
	must(t, err)
	eventually(t, "the broker to add a user", func() bool {
		reply, err := admin.client.AlterUserScramCredentials(t.Context(), &kafka.AlterUserScramCredentialsRequest{
			Upsertions: []kafka.UserScramCredentialsUpsertion{
				{Name: admin.User, Mechanism: mechanism, Iterations: iterations, Salt: salt, SaltedPassword: salted},
			},
		})
		return err == nil && reply.Results[0].Error == nil
	})
}

// loopbackCertificate borrows the standard library's test certificate.
func loopbackCertificate(t *testing.T) (keyPair []byte, trust *tls.Config) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	must(t, err)
	trust = &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AddCert(server.Certificate())
	keyPair = pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	return append(keyPair, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})...), trust
}

// freeAddresses stays below the ephemeral range, where an outgoing connection
// could take a port before the broker has started.
func freeAddresses(t *testing.T, n int) (addresses []any) {
	for port := 9000 + os.Getpid()%900; len(addresses) < n; port++ {
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			addresses = append(addresses, listener.Addr().String())
			must(t, listener.Close())
		}
	}
	return addresses
}

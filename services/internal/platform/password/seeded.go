package password

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
)

// HashSeeded is Hash for a migration, which must give the same result each time
// it runs. The salt comes from seed, which should be unique and need not be secret.
func HashSeeded(ctx context.Context, password, seed string) (string, error) {
	sum := sha256.Sum256([]byte(seed))
	key, err := derive(ctx, password, sum[:saltBytes])
	if err != nil {
		return "", err
	}
	return prefix + base64.RawStdEncoding.EncodeToString(sum[:saltBytes]) + "$" + base64.RawStdEncoding.EncodeToString(key), nil
}

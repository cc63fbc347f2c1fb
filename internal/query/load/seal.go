package load

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"

	"scalepad-mcp/internal/redisstore"
)

// storeFormat goes into every name and key, so that replicas with different formats never read each other's entries.
const storeFormat = "scalepad-mcp cache 1"

// derive returns a key that only the holder of the tenant's credentials can make.
func derive(secret []byte, purpose string) []byte {
	key, _ := hkdf.Key(sha256.New, secret, []byte(storeFormat), purpose, sha256.Size) // fails only for a far longer key
	return key
}

// storeName returns the name in the store of something of the tenant's. It reveals neither the tenant nor the thing.
func storeName(secret []byte, what string) string {
	return redisstore.Prefix + "cache:" + hex.EncodeToString(derive(secret, "name of "+what)[:16])
}

// seal encrypts and authenticates the values of one thing in the store, with AES-256-GCM.
type seal struct{ aead cipher.AEAD }

func newSeal(secret []byte, what string) seal {
	// Neither can fail with a key of this size.
	block, _ := aes.NewCipher(derive(secret, "key of "+what))
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return seal{aead}
}

// close encrypts a value and binds it to its place, so that it cannot be passed off as another.
func (s seal) close(place string, value []byte) []byte {
	return s.aead.Seal(nil, nil, value, []byte(place))
}

func (s seal) open(place string, sealed []byte) ([]byte, error) {
	return s.aead.Open(nil, nil, sealed, []byte(place))
}

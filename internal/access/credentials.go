package access

import (
	"crypto/sha256"
	"encoding/binary"

	"scalepad-mcp/internal/config"
)

// Credentials are one tenant's means of reaching ScalePad.
type Credentials struct {
	APIKey             config.Secret
	QuoterClientID     config.Secret
	QuoterClientSecret config.Secret
	Region             config.Region
}

// Operator returns the credentials in the server's own settings.
func Operator(cfg *config.Config) Credentials {
	return Credentials{
		APIKey:             cfg.APIKey,
		QuoterClientID:     cfg.QuoterClientID,
		QuoterClientSecret: cfg.QuoterClientSecret,
		Region:             cfg.Region,
	}
}

// Fingerprint hashes every credential and the region, so that data kept under it never reaches another tenant.
func (c Credentials) Fingerprint() [32]byte {
	joined := make([]byte, 0, 256)
	for _, part := range [...]string{c.APIKey.Reveal(), c.QuoterClientID.Reveal(), c.QuoterClientSecret.Reveal(), string(c.Region)} {
		// The length keeps ("ab", "c") apart from ("a", "bc").
		joined = append(binary.AppendUvarint(joined, uint64(len(part))), part...)
	}
	return sha256.Sum256(joined)
}

package tables

import (
	"context"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
)

// CoreIDs returns Core's id for each client that a product knows by another. It is empty if the account or the caller lacks the product.
func (s *Session) CoreIDs(ctx context.Context, product catalog.Domain) (map[string]string, error) {
	l, ids := &loading{Session: s, trail: &trail{}, basis: &basis{}}, map[string]string{}
	add := func(own string, client *Client) {
		if own != "" && client.ID != "" && own != client.ID {
			ids[strings.Clone(own)] = client.ID
		}
	}
	if product == catalog.Quoter {
		quotes, err := l.open(ctx, quotesTable(), Request{Columns: []string{ClientIDColumn}})
		if err != nil {
			return nil, unlessLacked(err)
		}
		for r := range quotes.own {
			add(r.text("client.id"), r.client)
		}
		return ids, nil
	}
	known, err := l.matchedClients(ctx, product)
	if err != nil {
		return nil, unlessLacked(err)
	}
	for _, next := range known.members {
		add(next.id, next.client)
		add(next.record.Get("client.tenant_id").String(), next.client)
	}
	return ids, nil
}

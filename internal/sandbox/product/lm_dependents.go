package product

import (
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/sandbox/refusal"
)

// dependentRoutes keeps comments, and answers the other lists below a record with what the MSP has, which for most is nothing.
func dependentRoutes() routes {
	const comments, initiative, meeting = app + "/comments", cs + "/initiatives/{initiative_id}", cs + "/meetings/{meeting_id}"
	r := routes{
		"GET " + comments: func(c *call) (any, error) {
			c.filterBy("entity_id", "entity_id")
			return list(c, c.Comments, itself)
		},
		"POST " + comments: createComment,
		"DELETE " + comments + "/{comment_id}": func(c *call) (any, error) {
			c.Comments = those(c.Comments, func(comment msp.Row) bool { return comment["comment_id"] != c.lastID() })
			return nil, nil
		},
		"GET " + initiative + "/opportunity": onlyFirst(func(c *call) []*msp.Initiative { return c.Initiatives }),
		"GET " + initiative + "/quotes": on(pathInitiative, func(c *call, i *msp.Initiative) (any, error) {
			return object{"data": each(c.quotesFor(i), func(q *msp.Quote) object {
				return object{"initiative_link_id": "link-" + q.ID, "quote_id": q.ID, "external_id": q.ID, "name": q.Name, "currency_code": i.Client.Currency}
			})}, nil
		}),
		"GET " + meeting + "/ticket": onlyFirst(func(c *call) []*msp.Meeting { return c.Meetings }),
	}
	for _, route := range []string{
		comments + "/{comment_id}/replies", initiative + "/assessment-questions", initiative + "/attachments", initiative + "/external-urls",
		initiative + "/tickets", meeting + "/attachments", meeting + "/deliverables", meeting + "/notes",
	} {
		r["GET "+route] = func(c *call) (any, error) {
			return object{"data": []any{}, "total_count": 0, "next_cursor": nil}, c.checkIDs()
		}
	}
	return r
}

// onlyFirst gives the first of the records a made-up link to the PSA, and the others none.
func onlyFirst[T identified](records func(*call) []T) handler {
	return func(c *call) (any, error) {
		if all := records(c); len(all) == 0 || all[0].Key() != c.idAt(0) {
			return nil, refusal.NotFound("link to the PSA for", c.idAt(0))
		}
		value, err := c.fromSchema()
		return asPlaceholder(value), err
	}
}

func createComment(c *call) (any, error) {
	id, now := c.NewID(), stamp(c.Today)
	c.Comments = append(c.Comments, msp.Row{
		"comment_id": id, "entity_type": c.Body.Get("entity_type").Str, "entity_id": c.Body.Get("entity_id").Str, "body_json": c.Body.Get("body_json").Str,
		"created_by": c.keyUser().UserID, "updated_by": nil, "record_created_at": now, "record_updated_at": now,
		"is_deleted": false, "reply_count": 0, "latest_replies": []any{}, "reactions": []any{},
	})
	return object{"comment_id": id}, nil
}

package product

import (
	"fmt"

	"scalepad-mcp/internal/sandbox/msp"
)

// dependentRoutes keeps comments, and answers the other lists below a record with what the MSP has, which for most is nothing.
func dependentRoutes() routes {
	const comments, initiative, meeting = app + "/comments", cs + "/initiatives/{initiative_id}", cs + "/meetings/{meeting_id}"
	answer := func(body object) handler { return func(c *call) (any, error) { return body, c.checkIDs() } }
	r := routes{
		"GET " + comments: func(c *call) (any, error) {
			c.filterBy("entity_id", "entity_id")
			return list(c, c.Comments, itself)
		},
		"POST " + comments: createComment,
		"DELETE " + comments + "/{comment_id}": change(pathComment, func(c *call, comment msp.Row) {
			c.Comments = those(c.Comments, func(other msp.Row) bool { return other["comment_id"] != comment["comment_id"] })
		}),
		"GET " + initiative + "/opportunity": answer(object{"opportunity": nil}),
		"GET " + initiative + "/quotes": on(pathInitiative, func(c *call, i *msp.Initiative) (any, error) {
			return object{"data": each(c.quotesFor(i), func(q *msp.Quote) object {
				return object{"initiative_link_id": "link-" + q.ID, "quote_id": q.ID, "external_id": q.ID, "name": q.Name, "currency_code": i.Client.Currency}
			})}, nil
		}),
		"GET " + meeting + "/ticket": answer(object{"state": nil}),
	}
	for _, route := range []string{
		comments + "/{comment_id}/replies", initiative + "/assessment-questions", initiative + "/attachments", initiative + "/external-urls",
		initiative + "/tickets", meeting + "/attachments", meeting + "/deliverables", meeting + "/notes",
	} {
		r["GET "+route] = answer(object{"data": []any{}, "total_count": 0, "next_cursor": nil})
	}
	return r
}

func pathComment(c *call) (msp.Row, error) {
	return findBy(c.Comments, "comment", c.lastID(), func(comment msp.Row) string { return fmt.Sprint(comment["comment_id"]) })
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

package product

import (
	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/msp"
)

func assessmentRoutes() routes {
	return routes{"GET " + cs + "/assessments": func(c *call) (any, error) {
		return list(c, c.Assessments, assessment, clientFields(func(a *msp.Assessment) *msp.Client { return a.Client }), listing.Fields[*msp.Assessment]{
			"assigned_user_id": func(a *msp.Assessment) any { return accountOwner(a.Client) },
			"score":            assessmentScore, "score_min": assessmentScore, "score_max": assessmentScore,
			"evaluated_at_from": evaluatedAt, "evaluated_at_to": evaluatedAt, "evaluated_at_before": evaluatedAt,
		})
	}}
}

func assessmentScore(a *msp.Assessment) any { return either[any](a.Complete(), a.Score, nil) }

func evaluatedAt(a *msp.Assessment) any { return stamp(a.EvaluatedOn) }

func assessment(a *msp.Assessment) object {
	return object{
		"id": a.ID, "assessment_template_id": "template-alignment", "client": labelled(a.Client), "title": a.Title, "description": "",
		"evaluate_user_id": a.Evaluator.UserID, "record_created_at": stamp(a.CreatedAt), "evaluated_at": evaluatedAt(a), "updated_at": stamp(a.UpdatedAt),
		"status": either(a.Complete(), "Completed", "InProgress"), "overall_score": assessmentScore(a),
		"question_count": a.Questions, "question_answered_count": a.Answered, "scope": object{"mode": "all_sites"},
	}
}

package msp

import "time"

// Assessment is a client's answers to one of Lifecycle Manager's questionnaires.
type Assessment struct {
	Record
	Client              *Client
	Evaluator           *Member
	Title               string
	EvaluatedOn         time.Time
	Questions, Answered int
	Score               float64 // percent; known only once it is complete
}

// Complete reports whether every question has an answer.
func (a *Assessment) Complete() bool { return a.Answered == a.Questions }

// addAssessment leaves every fourth client without one, and every third one's unfinished.
func (m *MSP) addAssessment(client *Client) {
	if client.index%4 == 3 {
		return
	}
	on := m.day(-10 - client.index*37%400)
	m.Assessments = append(m.Assessments, &Assessment{
		Record: Record{ID: "assessment-" + client.LifecycleID, CreatedAt: on, UpdatedAt: on},
		Client: client, Evaluator: inTurn(client.index, m.Members...), Title: "Technology alignment", EvaluatedOn: on,
		Questions: 40, Answered: inTurn(client.index, 40, 25, 40), Score: float64(45 + client.index*17%50),
	})
}

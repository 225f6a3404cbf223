"""A scripted model that answers on exactly the facts that it is sent."""

import json


def facts_in(request):
    return json.loads(request.user_text.partition("<facts>")[2].partition("</facts>")[0])


def faithful(request):
    facts = facts_in(request)
    return {
        "intent": "They want it built.",
        "skills": [{"name": s["name"], "reason": f"Fits: {s['name']}."} for s in facts["skills"]],
        "edges": [{**edge, "reason": f"First: {edge['needs']}."} for edge in facts["edges"]],
        "results": [{"id": r["id"], "reason": f"Was {r['status']}."} for r in facts["results"]],
        "summary": "All is well.",
    }

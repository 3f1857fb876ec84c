"""What is said about a document once its texts stand still: where they part, and what went wrong."""

from playground.actions import events, requests
from playground.actions.call import Call
from playground.diagnosis.parting import explain_parting
from playground.diagnosis.report import MovedToken, Report, diagnose
from playground.runs.wording import worded
from playground.sampling.vocabulary import Vocabulary


async def explain_the_parting(request: requests.AboutDocument, call: Call) -> None:
    model = await call.model(request.document)
    call.emit(events.Parting(worded(await explain_parting(model, request.document, call.task), model.vocabulary)))


async def report_findings(request: requests.AboutDocument, call: Call) -> None:
    model = await call.model(request.document)
    reports = await diagnose(model, request.document, call.task)
    call.emit(events.Findings([_in_words(report, model.vocabulary) if report else None for report in reports]))


def _in_words(report: Report, vocabulary: Vocabulary) -> events.Report:
    def moved(tokens: list[MovedToken]) -> list[events.MovedToken]:
        return [
            events.MovedToken(vocabulary.label(own.token), f"{own.change:+.2f}".replace("-", "−"), own.step)
            for own in tokens
        ]

    return events.Report(
        ending=report.ending.sentence(vocabulary),
        findings=[events.Finding(own.kind, own.title, own.sentence(vocabulary), own.step) for own in report.findings],
        nothing_found=report.nothing_found.sentence(vocabulary) if report.nothing_found else [],
        lost=moved(report.lost),
        gained=moved(report.gained),
    )

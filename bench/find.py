"""Entity queries on the handbook's data, in a store that is already loaded."""

from measure import Contender
from project import Project

QUESTIONS = {
    "find by a path and a list": ["product", 'parent.name = "Aceto*" and grade = {"grade.reagent", "grade.standard"}'],
    "find every package": ["package", "has_package-.id = *"],
    "find related packages": ["product", "storage.high < 0", "--related", "has_package"],
}


def questions(project: Project) -> list[Contender]:
    return [project.contender(name, "find", *arguments) for name, arguments in QUESTIONS.items()]

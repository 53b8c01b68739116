"""The words of Moodle's grading worksheet, from its language packs. Where versions differ, each is listed."""

from dataclasses import dataclass, fields, replace

Phrases = tuple[str, ...]  # all the ways in which one thing is worded


@dataclass(frozen=True)
class Language:
    """The worksheet's words in one language. `ENGLISH` below shows what each field means."""

    decimal_mark: str
    # Headings
    identifier: Phrases = ()
    name: Phrases = ()
    number: Phrases = ()
    username: Phrases = ()
    email: Phrases = ()
    status: Phrases = ()
    due: Phrases = ()
    team: Phrases = ()
    grade: Phrases = ()
    maximum: Phrases = ()
    scale: Phrases = ()
    can_change: Phrases = ()
    time: Phrases = ()
    # Cells. A status is made of parts, and {} stands for a span of time or a date.
    no: Phrases = ()
    submitted: Phrases = ()
    draft: Phrases = ()
    reopened: Phrases = ()
    nothing: Phrases = ()
    late: Phrases = ()
    extended: Phrases = ()

    def with_fallback(self, fallback: "Language") -> "Language":
        """Return a copy of this language in which each field has the fallback's phrases added after its own.

        The German `grade` with the English fallback is ("Bewertung", "Grade"). This is needed because Moodle writes in
        English whatever a language pack lacks.
        """
        names = (field.name for field in fields(self) if field.name != "decimal_mark")
        return replace(self, **{name: getattr(self, name) + getattr(fallback, name) for name in names})


ENGLISH = Language(
    decimal_mark=".",
    identifier=("Identifier",),
    name=("Full name",),
    number=("ID number",),
    username=("Username",),
    email=("Email address", "Email"),
    status=("Status",),
    due=("Due date",),
    team=("Group",),
    grade=("Grade",),
    maximum=("Maximum grade",),
    scale=("Scale",),
    can_change=("Grade can be changed",),
    time=("Last modified (submission)",),
    no=("No",),
    submitted=("Submitted for grading",),
    draft=("Draft (not submitted)",),
    reopened=("Reopened",),
    nothing=("No submission", "No attempt"),
    late=("{} late",),
    extended=("Extension granted until: {}",),
)
LANGUAGES = [
    ENGLISH,
    Language(
        decimal_mark=",",
        identifier=("ID",),
        name=("Vollständiger Name",),
        number=("ID-Nummer", "Matrikelnummer"),
        username=("Anmeldename",),
        email=("E-Mail-Adresse",),
        status=("Status",),
        due=("Fälligkeitsdatum",),
        team=("Gruppe",),
        grade=("Bewertung",),
        maximum=("Bestwertung", "Bestbewertung"),
        scale=("Skala", "Bewertungsskala"),
        can_change=("Bewertung kann geändert werden",),
        time=("Zuletzt geändert (Abgabe)",),
        no=("Nein",),
        submitted=("Zur Bewertung abgegeben",),
        draft=("Entwurf (nicht abgegeben)",),
        reopened=("Erneut geöffnet",),
        nothing=("Keine Abgabe",),
        late=("{} zu spät", "{} verspätet"),
        extended=("Verlängertes Abgabeende bis: {}",),
    ),
    Language(
        decimal_mark=",",
        identifier=("Identifiant",),
        name=("Nom complet",),
        number=("Numéro d'identification", "Matricule"),
        username=("Nom d'utilisateur",),
        email=("Adresse de courriel",),
        status=("Statut",),
        due=("Date limite", "Date de remise"),
        team=("Groupe",),
        grade=("Note",),
        maximum=("Note maximale",),
        scale=("Barème",),
        can_change=("La note peut être modifiée",),
        time=("Dernière modification (travail remis)",),
        no=("Non",),
        submitted=("Remis pour évaluation",),
        draft=("Brouillon (non remis)",),
        reopened=("Rouvert",),
        nothing=("Pas de travail remis", "Non remis", "Aucune remise"),
        late=("En retard de {}", "{} en retard"),
        extended=("Prolongation accordée jusqu'au : {}",),
    ),
    Language(
        decimal_mark=",",
        identifier=("Identificador",),
        name=("Nombre completo",),
        number=("Número de ID",),
        username=("Nombre de usuario",),
        email=("Dirección de correo",),
        status=("Estado",),
        due=("Fecha de entrega",),
        team=("Grupo",),
        grade=("Calificación",),
        maximum=("Calificación máxima",),
        scale=("Escala",),
        can_change=("La calificación puede ser cambiada", "La calificación puede cambiarse"),
        time=("Última modificación (entrega)",),
        no=("No",),
        submitted=("Enviado para calificar",),
        draft=("Borrador (no enviado)",),
        reopened=("Reabierto",),
        nothing=("Sin entrega", "No entregado"),
        late=("{} después",),
        extended=("Plazo ampliado hasta: {}",),
    ),
    Language(
        decimal_mark=",",
        identifier=("Identificatie", "ID"),
        name=("Volledige naam",),
        number=("ID-nummer",),
        username=("Gebruikersnaam",),
        email=("E-mailadres",),
        status=("Status",),
        due=("Uiterste inleverdatum",),
        team=("Groep",),
        grade=("Cijfer", "Beoordeling"),
        maximum=("Maximaal cijfer", "Maximumcijfer"),
        scale=("Schaal",),
        can_change=("Het cijfer kan gewijzigd worden",),
        time=("Laatst gewijzigd (inzending)",),
        no=("Nee",),
        submitted=("Opdracht ingestuurd om te beoordelen",),
        draft=("Kladwerk (nog niet ingestuurd)",),
        reopened=("Heropend",),
        nothing=("Geen ingestuurde opdracht", "Geen inzending"),
        late=("{} laat",),
        extended=("Extra tijd gegeven tot: {}",),
    ),
]
# Stands for any other language. It has no phrases, so no heading or status is found.
UNKNOWN = Language(decimal_mark=".")

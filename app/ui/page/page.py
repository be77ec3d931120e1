"""`Page`, the layout of a lesson. A page script calls its methods from top to bottom."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

import streamlit as st

from app.charts.figure import Figure
from app.classroom.course import Course
from app.formatting import extract_first_sentences, filter_instructions
from app.lessons.common.glossary import annotate_terms
from app.lessons.common.results import PageResults, get_results_if_ready, iter_partial_states
from app.state import Captions, FigureDefinition, Lesson, ParameterValues, Preset
from app.state.cpu_limit import exceeds_cpu_limit
from app.state.figure_definition import Metrics
from app.state.page_state import BARE_MODE

from ..exports.downloads import render_figure_buttons, render_lesson_downloads
from ..live.sliders import end_run
from ..room import entries, header, presenting, votes
from ..room.participant import Participant, enter_room
from ..runtime import session
from ..runtime.internals import Container
from ..widgets.controls import render_control, render_widget
from ..widgets.figure_view import render_figure, render_metrics
from . import control_panel, footer, prediction, projector
from .chrome import render_notices, start_page
from .presets import render_presets

COLUMN_WIDTHS = (7, 3)
HOMEWORK_LEAD = "**This is your homework,** with a sample of your own. Take its questions in order."


class Page:
    """A lesson's page. Creating it parses the URL, and renders the title and the controls.

    A script then calls `compute_result`, `render_prediction`, `render_main_figure` and
    `render_explanation`, renders any other sections, and ends with `render_footer_and_stop`.

    Parameters
    ----------
    course : Course
        The lessons, for the menu and the footer.
    *variants : Lesson
        The lessons that share the page. The URL selects one, and the first is the default.
    lead : str or callable
        The Markdown under the title, or a function from `ParameterValues` to it.
    intro : str
        For a page that calls `render_intro_figure`, the Markdown under the title. `lead` then
        follows that figure.

    Attributes
    ----------
    state : PageState
        The state from the URL, or from the room.
    parameters : ParameterValues
        The current values, `state.parameters`.
    lesson : Lesson
        The selected item of `variants`.
    """

    def __init__(
        self,
        course: Course,
        *variants: Lesson,
        lead: str | Callable[[ParameterValues], str],
        intro: str = "",
    ) -> None:
        state, self._progress = start_page(course, *variants)
        self._participant = participant = enter_room(state.room, state) if state.room else None
        self.state = state = participant.state if participant else state
        self.parameters, self.lesson = state.parameters, state.parameters.lesson
        self._course = course
        self._is_single_figure = bool(state.is_minimal or state.figure)
        self._has_controls = not participant or participant.has_controls
        self._explained_terms: set[str] = set()
        # The main figure is first.
        self._rendered_figures: list[tuple[FigureDefinition, Figure]] = []
        self._draft_container: Container | None = None  # Holds the provisional figure, if any.
        self._lead_text = lead if isinstance(lead, str) else lead(self.parameters)
        self._lead_text = (
            HOMEWORK_LEAD if state.homework else session.get_preset_lead() or self._lead_text
        )
        has_intro = intro and not (state.is_tailored or self._is_single_figure)
        self._render_header(intro if has_intro else self._lead_text)
        render_notices(state)
        self._intro_container = st.container(key="intro") if has_intro else None
        self._main_container = st.container(key="scene")  # style.css lays out its children.
        self._figure_container = self._main_container.container(gap="xsmall")
        sidebar = self._main_container.container(key="sidebar")
        tabs = self.lesson.find_parameter_names(is_tab=True)
        if state.has_control_with_role("points") and (state.guess or not state.ask):
            tabs += self.lesson.find_parameter_names(is_pointer_mode=True)
        if self._has_controls and tabs:
            row_options: dict[str, Any] = {"horizontal": True, "horizontal_alignment": "distribute"}
            with self._figure_container.container(key="tabs", **row_options):
                self._render_controls(tabs)
        self._action_slot = sidebar.empty()
        self._controls_container = sidebar.container()
        self._notes_container = sidebar.container()
        # On a single-figure page the controls depend on the figure, so they are rendered last.
        if not self._is_single_figure:
            with self._controls_container:
                control_panel.render_control_panel(state)
        with sidebar:
            if participant:
                self._render_room(participant)
            elif state.projector:
                projector.render_student_qr_code(course, state)
            elif not state.frame:
                control_panel.render_hidden_settings(state)

    def _render_header(self, lead: str) -> None:
        state, participant = self.state, self._participant
        if participant and not participant.is_host:
            header.render_participant_line(participant)
        with st.container(key="opening", gap="xsmall", horizontal=state.projector):
            header.render_title(self.lesson.question, participant)
            with st.container(key="lead", horizontal=True, vertical_alignment="center"):
                # The lead and the verdict share one slot, which avoids a layout shift.
                self._lead_slot = st.empty()
                # A plan has its own Next button, and the tabs reach the same steps.
                is_plan_step = (
                    state.projector
                    and (participant or state.plan)
                    and state.has_control_with_role("step")
                )
                if self._has_controls and not is_plan_step:
                    control_panel.render_next_step_button(state)
            if participant and participant.is_host:
                presenting.render_step_navigation(participant)
            if state.projector:
                projector.render_navigation(self._course, state)
            elif state.guess or not state.ask:
                with self._lead_slot:
                    self.render_text(lead)

    def _render_room(self, participant: Participant) -> None:
        if participant.is_host:
            with self._notes_container:
                presenting.render_host_buttons(participant)
            presenting.render_join_panel(participant)
            presenting.prefetch_next_step(self._course, participant)
        if (activity := participant.activity) and participant.shows_class_figure:
            metrics_container = self._main_container.container(key="numbers")
            self.render_and_stop(
                partial(entries.render_class_figure, participant, activity, metrics_container)
            )
        elif activity:
            with self._action_slot:
                entries.render_submit_button(participant, activity)

    def render_and_stop(self, render: Callable[[], object]) -> NoReturn:
        """Render other content in place of the main figure, and stop the script.

        Parameters
        ----------
        render : callable
            Renders the content with Streamlit calls.
        """
        if self._is_single_figure and self._has_controls:
            with self._controls_container:
                control_panel.render_control_panel(self.state)
        with self._figure_container:
            render()
        self._progress.clear()
        end_run()
        st.stop()

    def render_action_button(
        self, label: str, name: str, compute_value: Callable[[ParameterValues], object] | None
    ) -> None:
        """Render the page's primary button, which sets one parameter.

        Parameters
        ----------
        label : str
            The button's label.
        name : str
            The parameter to set. If its control is hidden, so is the button.
        compute_value : callable or None
            Takes the `ParameterValues` at the time of the click, and returns the new value. None
            disables the button but keeps it, so that no other button moves into its position.
        """
        # A "sample" parameter has no widget.
        is_only_control = self.lesson.parameters[name].scope == "sample"
        if is_only_control or self.state.has_control(name):
            key = "main-action" if is_only_control else "shortcut"
            button_options: dict[str, Any] = {"key": key, "type": "primary", "width": "stretch"}
            button_options |= {
                "on_click": _set_computed_value,
                "args": (name, compute_value),
                "disabled": not compute_value,
            }
            self._action_slot.button(label, **button_options)

    def render_above_figure(self, render: Callable[[], object]) -> None:
        """Render content directly above the main figure, unless the page is minimal.

        Parameters
        ----------
        render : callable
            Renders the content with Streamlit calls.
        """
        if not self.state.is_minimal:
            with self._figure_container:
                render()

    def render_sidebar(self, render: Callable[[], object]) -> None:
        """Render content under the controls, unless the page is minimal.

        Parameters
        ----------
        render : callable
            Renders the content with Streamlit calls.
        """
        if not self.state.is_minimal:
            with self._notes_container:
                render()

    def render_note(self, text: str) -> None:
        """Render small text under the controls.

        Parameters
        ----------
        text : str
            Markdown, which may contain marked instructions. Nothing is rendered if it is empty.
        """
        if text := self._filter_instructions(text):
            self.render_sidebar(lambda: st.caption(text))

    def render_text(self, *paragraphs: str) -> None:
        """Render prose, with each glossary term annotated at its first use on the page.

        Parameters
        ----------
        *paragraphs : str
            Markdown, which may contain marked instructions. Empty strings are skipped, and a
            single-figure page skips all of them.
        """
        if not self._is_single_figure:
            text = self._filter_instructions("\n\n".join(filter(None, paragraphs)))
            st.markdown(annotate_terms(text, self._explained_terms), unsafe_allow_html=True)

    def _filter_instructions(self, text: str) -> str:
        return filter_instructions(text, self.state.has_control)

    def compute_result(self, show_drafts: bool = False) -> Any:
        """Return the lesson's result. Over the CPU limit, render a warning and stop the script.

        Parameters
        ----------
        show_drafts : bool
            Whether a slow computation shows the main figure for its first repetitions meanwhile.
        """
        if exceeds_cpu_limit(self.parameters):
            self.render_and_stop(partial(control_panel.render_cpu_limit_warning, self.state))
        try:
            cached_results = get_results_if_ready(self.state)
            awaits_prediction = self.state.ask and not self.state.guess
            if show_drafts and not (
                cached_results or awaits_prediction or "hint" in session.get_current_run().action
            ):
                self._render_drafts(self.lesson.figures[0])
            self._results = cached_results or PageResults.from_state(self.state)
        except FloatingPointError as error:
            self.render_and_stop(
                partial((self._draft_container or st).error, f"{error} Try a new sample.")
            )
        return self._results.current

    @property
    def captions(self) -> Captions:
        """The captions of the result. `compute_result` must have been called."""
        return self._results.captions

    def has_figure(self, figure_id: str) -> bool:
        """Return whether the result has the figure with `figure_id`."""
        return figure_id in self._results.figure_definitions

    def _render_drafts(self, definition: FigureDefinition) -> None:
        for partial_state, completed_count, total_count in iter_partial_states(self.state):
            if self.state.selected_figure_id not in ("", definition.id):
                return
            figure, _ = PageResults.from_state(partial_state).get_figure(definition.make_figure)
            # Another session may have finished computing the full result.
            if get_results_if_ready(self.state):
                return
            self._progress.report_provisional(completed_count, total_count)
            with self._figure_container:
                self._draft_container = render_figure(
                    replace(figure, click_parameter=""),
                    definition.id,
                    partial_state,
                    self._draft_container,
                )
            self._progress.wait_for_paint(is_draft=True)

    def render_prediction(self) -> None:
        """With `ask=1`, render the question and stop the script. After a guess, the verdict."""
        state, initial = self.state, self.state.starting_point.parameters
        make_question = self.lesson.make_question
        make_data_figure = self.lesson.make_question_figure
        definition = self._results.figure_definitions.get(state.controlled_figure_id)
        if definition and definition.make_question:
            make_question, make_data_figure = definition.make_question, None
        assert make_question

        def render_question() -> None:
            question, participant = make_question(self._results.current), self._participant
            if participant:
                votes.render_vote(participant, question)
            else:
                prediction.render_question(question)
            if make_data_figure and not (participant and participant.room.current_round.revealed):
                render_figure(make_data_figure(self._results.current), "data", state)

        if state.ask and not state.guess:
            self.render_and_stop(render_question)
        if state.ask and initial.lesson is self.lesson and not exceeds_cpu_limit(initial):
            has_changed = initial != self.parameters
            answered_question = make_question(
                self.lesson.compute_result(initial) if has_changed else self._results.current
            )
            with self._lead_slot:
                prediction.render_verdict(answered_question, state.guess, has_changed)
            self.render_note("" if has_changed else answered_question.explanation)

    def render_main_figure(self, make_metrics: Callable[[Any], Metrics] | None = None) -> None:
        """Render the lesson's first figure, its metrics and the captions' notes.

        Parameters
        ----------
        make_metrics : callable, optional
            Replaces the figure's `FigureDefinition.make_metrics`.
        """
        definition = self.lesson.figures[0]
        self._main_figure = definition = replace(
            definition, make_metrics=make_metrics or definition.make_metrics
        )
        if not self._is_single_figure:
            self._render_primary(definition)
            # A "hint" (prefetch) action changes nothing, and the browser is waiting for frames.
            if "hint" not in session.get_current_run().action:
                self._progress.wait_for_paint()
        for note in self.captions.notes:
            self.render_note(note)

    def render_secondary_figure(self, figure_id: str) -> None:
        """Render a secondary figure, beside its controls, summary and metrics.

        Parameters
        ----------
        figure_id : str
            The ID of an available figure of the lesson.
        """
        definition = self._results.figure_definitions[figure_id]
        if not self._is_single_figure:
            self._render_with_summary(definition, st.container())

    def render_intro_figure(self, figure_id: str) -> None:
        """Render an introductory figure above the main one.

        A tailored page shows it as a secondary figure, and only if it has a visible control.

        Parameters
        ----------
        figure_id : str
            The ID of a standalone figure of the lesson.
        """
        definition = self._results.figure_definitions[figure_id]
        if self._intro_container:
            self._render_with_summary(definition, self._intro_container)
            with self._intro_container:
                self.render_text(self._lead_text)
        elif not self._is_single_figure and any(
            map(self.state.has_control, definition.list_caption_parameters(self.parameters))
        ):
            self._render_with_summary(definition, st.container())

    def _make_figures(self, definition: FigureDefinition) -> tuple[Figure, Figure | None]:
        """Return the figure and the pinned one. A click can't set a hidden parameter."""
        figure, pinned = self._results.get_figure(definition.make_figure)
        self._progress.clear()
        if not self.state.has_control(figure.click_parameter):
            figure = replace(figure, click_parameter="")
        return replace(figure, summary=self._filter_instructions(figure.summary)), pinned

    def _render_primary(self, definition: FigureDefinition) -> None:
        figure, pinned = self._make_figures(definition)
        if self.state.pin and figure.pinnable:
            with self._notes_container:
                control_panel.render_pin_note(
                    self.state, filter_instructions(pinned.summary) if pinned else None
                )
        self._rendered_figures.insert(0, (definition, figure))
        with self._figure_container:
            render_figure(figure, definition.id, self.state, self._draft_container)
        with self._main_container.container(key="numbers", horizontal=True):
            if definition.make_metrics and definition is self._main_figure:
                self._figure_container.container(key="for-screen-readers").markdown(figure.summary)
                render_metrics(definition.make_metrics(self._results.current))
            else:
                st.markdown(extract_first_sentences(figure.summary))

    def _render_with_summary(self, definition: FigureDefinition, container: Container) -> None:
        figure, _ = self._make_figures(definition)
        figure_column, side_column = container.columns(COLUMN_WIDTHS, gap="medium")
        self._rendered_figures.append((definition, figure))
        with figure_column:
            render_figure(figure, definition.id, self.state)
            render_figure_buttons(self.state, definition)
        with side_column:
            self._render_controls(self.lesson.find_parameter_names(figure_id=definition.id))
            self.render_text(figure.summary)
            if definition.make_metrics:
                metrics = definition.make_metrics(self._results.current)
                render_metrics(metrics, 290 if len(metrics) > 10 else "content")

    def _render_controls(self, names: Sequence[str]) -> None:
        for name in filter(self.state.has_control, names):
            render_control(self.parameters, name)

    def render_explanation(
        self, presets: Sequence[Preset], render_extra: Callable[[], object] | None = None
    ) -> None:
        """Render "What happened" from the captions, beside "Things to try".

        Parameters
        ----------
        presets : sequence of Preset
            The buttons under "Things to try".
        render_extra : callable, optional
            Renders additional content, such as a button, under the paragraphs.
        """
        # Homework asks students to write the explanation themselves.
        if self._is_single_figure or self.state.homework:
            return
        text_column, side_column = st.columns(COLUMN_WIDTHS, gap="medium")
        with text_column:
            self.render_text("## What happened", *self.captions.paragraphs)
            if render_extra:
                render_extra()
            if any(asides := self.captions.asides):
                with st.expander("More about this"):
                    self.render_text(*asides)
        with side_column:
            render_presets(self.state, presets)

    def render_footer_and_stop(self) -> NoReturn:
        """Render the downloads and the footer, and stop the script.

        A single-figure page renders its figure and controls here, once all figures are known.
        """
        definition = self._main_figure
        definitions_by_id = self._results.figure_definitions | {definition.id: definition}
        if self._is_single_figure:
            definition = definitions_by_id.get(self.state.selected_figure_id, definition)
            with self._controls_container:
                if self.state.projector or not self.state.is_minimal:
                    projector.render_figure_selector(list(definitions_by_id), definition.id)
                control_panel.render_control_panel(self.state, definition.id)
            self._render_primary(definition)
        if not self.state.is_minimal:
            st.header("Take it away", anchor=False)
            render_lesson_downloads(self.state, definition)
            render_widget(
                BARE_MODE, "bare", self.state.bare, lambda is_on: session.update_state(bare=is_on)
            )
            footer.render_expanders(self.lesson, self._explained_terms)
            footer.render_next_lesson_link(self._course, self.lesson.path)
        end_run(self._rendered_figures)
        st.stop()


def _set_computed_value(name: str, compute_value: Callable[[ParameterValues], object]) -> None:
    session.set_parameters(**{name: compute_value(session.get_current_state().parameters)})

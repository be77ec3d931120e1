"""The three 50-minute plans. Each step works both in a room and as a standalone link."""

from typing import Any

from app.lessons.bias_and_variance.definition import BIAS_AND_VARIANCE
from app.lessons.choosing_a_model.definition import CHOOSING
from app.lessons.classification.definition import CLASSIFICATION
from app.lessons.double_descent.definition import DOUBLE_DESCENT
from app.lessons.double_descent.one_input import ONE_INPUT
from app.lessons.double_descent.other_axes import OTHER_AXES
from app.lessons.leakage.definition import LEAKAGE
from app.lessons.neural_network.definition import NEURAL_NETWORK
from app.lessons.noise_comparison.definition import NOISE_COMPARISON
from app.lessons.polynomial_overfitting.definition import POLYNOMIAL
from app.lessons.singular_values.definition import SINGULAR_VALUES
from app.lessons.three_fixes.definition import FIX_FEATURES, FIX_POLYNOMIAL
from app.state import PageState, ParameterValues

from .course import CourseStep


def make_restricted_state(
    parameters: ParameterValues, *visible_names: str, **state_fields: Any
) -> PageState:
    """Return a state that hides every control except `visible_names`."""
    return PageState(
        parameters, hide=parameters.lesson.list_names_except(visible_names), **state_fields
    )


OVERFITTING_PLAN = (
    CourseStep(
        1,
        8,
        "A curve that learns the noise",
        "Take a vote, then press Reveal. Show the figure, press Play, and ask where training and "
        "validation error part ways. Then have everyone drag a point.",
        "Degree 9 bends too much. Training error falls all the way, while validation error is low "
        "only for middling degrees.",
        "The curve closest to the points is the best one.",
        make_restricted_state(POLYNOMIAL.make_parameters(), "degree", "edits", ask=True),
    ),
    CourseStep(
        13,
        4,
        "The class fits a line",
        "Each student has a year of measurements of their own, and sends in its line. Ask where "
        "the true pattern is, then press Reveal. Without a room, each types any Year and "
        "compares with a neighbour.",
        "The lines agree with each other, and all miss the pattern. That is bias.",
        "If everyone agrees, everyone is right.",
        make_restricted_state(POLYNOMIAL.make_parameters(show="curve", degree=1), "year"),
        "You each have your own year. Will your lines agree?",
        "curves",
    ),
    CourseStep(
        14,
        5,
        "The class fits a flexible curve",
        "The same measurements, at degree 9. After Reveal, have everyone find their own curve, and "
        "ask whose is closer to the pattern than the class's average.",
        "Each curve is wrong in its own way, which is variance. Their average is close to the "
        "pattern.",
        "A curve that looks wild was fitted badly.",
        make_restricted_state(POLYNOMIAL.make_parameters(show="curve", degree=9), "year"),
        "Same measurements, more bends. Will your curves agree?",
        "curves",
    ),
    CourseStep(
        2,
        5,
        "Two ways to be wrong",
        "Now each student plays a whole class: they measure another year, again and again, at "
        "degrees 1, 3 and 9.",
        "Straight lines are wrong together, which is bias. At degree 9 each curve is wrong in its "
        "own way, which is variance. Degree 3 has little of either.",
        "A good model has neither bias nor variance.",
        make_restricted_state(
            BIAS_AND_VARIANCE.make_parameters(degree=1, samples=1), "degree", "samples"
        ),
        "Which curves are wrong together, and which each in its own way?",
    ),
    CourseStep(
        15,
        9,
        "The leaderboard that lies",
        "Everyone tunes against the same 10 validation points, and may enter as often as they "
        "like. Ask whether the leader has the best curve, then press Reveal. Without a room, have "
        "them call out their lowest error.",
        "The leader's curve usually does worse on the test set, and falls in the ranking. Trying "
        "many curves on a few points finds one that was lucky on them. This sample was picked for "
        "a clear fall, and its validation points are also easier than most.",
        "The lowest validation error belongs to the best model.",
        make_restricted_state(
            POLYNOMIAL.make_parameters(
                show="new", n_train=20, n_validation=10, truth=False, seed=26
            ),
            "degree",
            "ridge",
        ),
        "Who can get the lowest validation error?",
        "leaderboard",
    ),
    CourseStep(
        3,
        7,
        "Choosing without new data",
        "Play the folds. Then open Ten tries, and ask why one split isn't enough.",
        "One split's pick depends on which points it happened to hide. Cross-validation judges on "
        "every point, so its picks agree more often.",
        "Cross-validation improves the curve itself.",
        make_restricted_state(CHOOSING.make_parameters(), "step", "fold", "degree", "folds"),
        "Which degree would you choose, with no new data?",
    ),
    CourseStep(
        4,
        5,
        "The sealed test",
        "Everyone commits to a degree before anyone looks. Compare scores. Then open 200 models, "
        "and press Play.",
        "Degrees near cross-validation's choice do well on the test set. With one model, "
        "validation error is honest on average, and the more models are tried, the more it "
        "flatters.",
        "Points that the curve wasn't fitted to always give a fair score, even after choosing on "
        "them.",
        make_restricted_state(
            CHOOSING.make_parameters(step="test", seed=3), "step", "degree", "models", "committed"
        ),
        "Commit to a degree before you look.",
    ),
    CourseStep(
        5,
        7,
        "Three fixes",
        "Split the class in three, a fix each. Each group calms the first step's curve with its "
        "slider, and reports its lowest test error. Then everyone opens Compare.",
        "All three help. More points help most, and the other two need no new data, but underfit "
        "when they are overdone.",
        "If some regularisation is good, more is better.",
        make_restricted_state(
            FIX_POLYNOMIAL.make_parameters(degree=9, ridge=0.0, steps=1e10),
            "fix",
            "n_train",
            "ridge",
            "steps",
        ),
        "How low can your group get the test error?",
    ),
)
BORDERS_AND_LEAKS_PLAN = (
    CourseStep(
        17,
        8,
        "Islands",
        "Take a vote. After Reveal, have everyone plant a stray point, and move Neighbours left "
        "until its island sinks.",
        "15 neighbours do better. One neighbour repeats every wrong label, and grows an island "
        "around it.",
        "A model that gets every training point right has learned the pattern.",
        make_restricted_state(CLASSIFICATION.make_parameters(), "k", "edits", ask=True),
    ),
    CourseStep(
        18,
        6,
        "Everyone's border",
        "Each student has a sample of their own, and sends in its border. Ask where the true "
        "border is, then press Reveal. Without a room, each presses New sample and compares with "
        "a neighbour.",
        "The islands are in different places for everyone, and the class's vote is far better "
        "than a single model.",
        "The islands show something real about those places.",
        make_restricted_state(CLASSIFICATION.make_parameters(n_train=50), "seed"),
        "You each have your own points. Will your borders agree?",
        "borders",
    ),
    CourseStep(
        19,
        6,
        "A tree",
        "Press Play. Have everyone point at a thin strip, and read the questions that lead to it.",
        "Test error is lowest at depth 3. Deeper trees cut out strips around wrong labels.",
        "More questions always give a better answer.",
        make_restricted_state(CLASSIFICATION.make_parameters(model="tree", depth=1), "depth"),
        "How many questions should a tree ask?",
    ),
    CourseStep(
        20,
        7,
        "A forest",
        "Take a vote. After Reveal, press Play, and compare it with what the class's own vote did.",
        "101 trees repeat every wrong label, and still beat one tree, because the vote overrules "
        "each tree's own mistakes.",
        "More trees make a forest overfit.",
        make_restricted_state(CLASSIFICATION.make_parameters(model="forest"), "trees", ask=True),
    ),
    CourseStep(
        21,
        8,
        "Peeking",
        "Take a vote, let neighbours argue, and ask again. After Reveal, have them move Genes, "
        "and then do it properly.",
        "In real use it is a coin toss. The held-out patients helped to choose the genes.",
        "Cross-validation makes any score honest.",
        make_restricted_state(LEAKAGE.make_parameters(), "genes", "properly", ask=True),
    ),
    CourseStep(
        22,
        7,
        "The same patient twice",
        "Take a vote. After Reveal, ask how many visits it takes to fool the test.",
        "Two are enough. A held-out visit finds its twin, so the model only has to recognise the "
        "patient.",
        "Different rows are independent examples.",
        make_restricted_state(
            LEAKAGE.make_parameters(case="repeats"), "visits", "properly", ask=True
        ),
    ),
    CourseStep(
        23,
        8,
        "The future",
        "Take a vote. After Reveal, have them find the best degree with the switch off, and then "
        "on. End by asking what they would ask of any reported score.",
        "Single years approve of every degree from 2 on. The last years warn of degree 5 and up, "
        "but flatter degrees 2 and 3.",
        "A curve that fits the past will fit the future.",
        make_restricted_state(
            LEAKAGE.make_parameters(case="future"), "degree", "properly", ask=True
        ),
    ),
)
DOUBLE_DESCENT_PLAN = (
    CourseStep(
        6,
        4,
        "Overfitting, in brief",
        "Press Play, and ask what should happen with still more weights.",
        "From this chart, anyone would expect the error to keep rising. The next step tests that.",
        "More weights always mean more overfitting.",
        make_restricted_state(POLYNOMIAL.make_parameters(), "degree"),
        "What should happen with still more weights?",
    ),
    CourseStep(
        7,
        7,
        "Wild, then smooth again",
        "Take a vote. Let neighbours argue for a minute, press Ask again, and then Reveal: both "
        "rounds show. Press Play, and at the widest model switch on another perfect fit.",
        "The curve of 400 waves predicts far better than that of 15. Of its many perfect fits, it "
        "takes the one with the smallest weights.",
        "Every curve through all the points is equally bad.",
        make_restricted_state(ONE_INPUT.make_parameters(), "width", "other", ask=True),
    ),
    CourseStep(
        8,
        8,
        "More weights than examples",
        "Have everyone sketch the curve, and then vote. After Reveal, ask them to move the peak "
        "on their phones.",
        "The widest model wins here. The peak follows the number of training examples.",
        "The horizontal axis is training time. Each width is a separately fitted model.",
        make_restricted_state(DOUBLE_DESCENT.make_parameters(), "n_train", ask=True),
    ),
    CourseStep(
        16,
        5,
        "Is it only the x axis?",
        "Take a vote. After Reveal, press Play, and have them follow the dot on the lower chart.",
        "Past the threshold, more weights make a less flexible fit, so the curve doubles back. "
        "The way back lies below the way out.",
        "More weights always mean a more complex fit.",
        make_restricted_state(OTHER_AXES.make_parameters(), "width", "measure", ask=True),
    ),
    CourseStep(
        9,
        6,
        "Why the peak is there",
        "Take a vote, and ask again if the class is split. After Reveal, have everyone nudge the "
        "label. Then choose Fragility on the projector, and read down from the dip in the "
        "smallest singular value to the weights and the error.",
        "The model with exactly as many weights as points moves most. It has only one way to fit "
        "them, and that way needs its weakest lever.",
        "The biggest model must be the most fragile.",
        make_restricted_state(SINGULAR_VALUES.make_parameters(), "nudge", ask=True, figure="nudge"),
    ),
    CourseStep(
        10,
        5,
        "What noise does",
        "Take a vote. Then, in pairs: find the noise level at which the widest model stops "
        "winning. Is there a peak with none?",
        "The peak stays put and grows. The widest model stops winning at a noise of about 0.2, and "
        "there is a peak even with none.",
        "Label noise is what causes the peak.",
        make_restricted_state(NOISE_COMPARISON.make_parameters(), "levels", ask=True),
    ),
    CourseStep(
        11,
        7,
        "Three fixes",
        "Split the class in three, a fix each. Each group reports its lowest test error, and then "
        "everyone opens Compare.",
        "Each fix takes the model far below its peak. The group with more data can also get there "
        "by removing examples.",
        "More data always helps.",
        make_restricted_state(FIX_FEATURES.make_parameters(), "fix", "n_train", "ridge", "steps"),
        "How low can your group get the test error?",
    ),
    CourseStep(
        12,
        8,
        "A real network",
        "Take a vote. After Reveal, press Play, and ask when it starts to believe the wrong "
        "labels. Then open As it widens, and play again: the peak grows out of a curve that had "
        "none.",
        "It ends up repeating the wrong labels, but learns the digits first. The peak is near the "
        "width that first fits every label.",
        "The peak is always where the weights equal the examples.",
        make_restricted_state(NEURAL_NETWORK.make_parameters(), "view", "steps", "wrong", ask=True),
    ),
)
PLANS = {
    "Overfitting, for beginners": OVERFITTING_PLAN,
    "Borders and leaks, for beginners": BORDERS_AND_LEAKS_PLAN,
    "Double descent": DOUBLE_DESCENT_PLAN,
}

"""The course: every lesson in menu order, the Teach page and the supplied plans."""

from app.lessons.bias_and_variance.definition import BIAS_AND_VARIANCE
from app.lessons.choosing_a_model.definition import CHOOSING
from app.lessons.classification.definition import CLASSIFICATION
from app.lessons.double_descent.definition import DOUBLE_DESCENT
from app.lessons.leakage.definition import LEAKAGE
from app.lessons.neural_network.definition import NEURAL_NETWORK
from app.lessons.noise_comparison.definition import NOISE_COMPARISON
from app.lessons.polynomial_overfitting.definition import POLYNOMIAL
from app.lessons.singular_values.definition import SINGULAR_VALUES
from app.lessons.three_fixes.definition import FIX_FEATURES
from app.lessons.your_data.definition import YOUR_DATA

from .course import Course
from .homework.definition import TEACH
from .supplied_plans import PLANS

COURSE = Course(
    {
        "Part 1: Overfitting": (POLYNOMIAL, BIAS_AND_VARIANCE, CLASSIFICATION, CHOOSING, LEAKAGE),
        "Part 2: Double descent": (
            DOUBLE_DESCENT,
            SINGULAR_VALUES,
            NOISE_COMPARISON,
            FIX_FEATURES,
            NEURAL_NETWORK,
            YOUR_DATA,
        ),
    },
    TEACH,
    PLANS,
)

"""Arrays, sparse matrices and frames, as the engine takes them."""

from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.validation import check_array

from askwise.errors import InputError
from askwise.numerics.arrays import Floats, Ints
from askwise.numerics.matrix import Matrix


def label_encoder(frame: Any) -> Any:
    """What gives each column of text or categories its one-hot features. None if there is no such column."""
    if isinstance(frame, pl.DataFrame):
        labels = [kind in (pl.String, pl.Categorical, pl.Enum) for kind in frame.dtypes]
    else:
        kinds = frame.infer_objects().dtypes if hasattr(frame, "infer_objects") else []
        labels = [kind.kind == "O" for kind in kinds]
    if not any(labels):
        return None
    steps = [
        (str(at), OneHotEncoder(handle_unknown="ignore") if is_label else "passthrough", [at])
        for at, is_label in enumerate(labels)
    ]
    try:
        return ColumnTransformer(steps, sparse_threshold=1.0, verbose_feature_names_out=False).fit(frame)
    except (TypeError, ValueError) as error:
        raise InputError(
            "Each column must hold numbers or text. Convert dates to numbers, and fill in missing "
            f"cells. ({error})"
        ) from None


def ordered_classes(y: Any, classes: Any) -> Any:
    """From the lowest up: as given, as an ordered type has them, or else as numbers."""
    kind = getattr(y, "dtype", None)
    if classes is None and (isinstance(kind, pl.Enum) or getattr(kind, "ordered", False)):
        classes = list(kind.categories)  # type: ignore[union-attr]
    if classes is None and (classes := np.unique(y)).dtype.kind not in "biuf":
        raise InputError(
            "Ordinal classes need an order. Give numbers, an ordered pandas Categorical or a Polars Enum."
        )
    return np.asarray(classes)


def columns_of_features(encoder: Any) -> Ints:
    spans = [encoder.output_indices_[name] for name, *_ in encoder.transformers]
    return np.repeat(np.arange(len(spans)), [span.stop - span.start for span in spans])


def as_matrix(features: Any) -> Matrix:
    """From an array or a CSR matrix that scikit-learn has checked."""
    if not sparse.issparse(features):
        return Matrix.dense(features)
    if not (features.has_canonical_format and features.data.all()):
        features = features.copy()
        features.sum_duplicates()
        features.eliminate_zeros()
    features.check_format()  # compiled code checks no bounds
    return Matrix.of(np.diff(features.indptr), features.indices, features.data, features.shape[1])


def as_weights(weight: Any, rows: int) -> Floats:
    if weight is None:
        return np.ones(rows, np.float32)
    weight = check_array(weight, ensure_2d=False, dtype=np.float32, input_name="sample_weight")
    if weight.shape != (rows,):
        raise InputError(
            f"sample_weight has the shape {weight.shape}, and needs one number for each of {rows:,} rows."
        )
    if weight.min() < 0 or not weight.any():
        raise InputError("Each sample_weight must be 0 or more, and not all weights can be zero.")
    return weight

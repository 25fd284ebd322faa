/** R's model formulas, and the names that R and statsmodels give to terms. */
@NullMarked
package dev.jointly.internal.model.formula;

import org.jspecify.annotations.NullMarked;

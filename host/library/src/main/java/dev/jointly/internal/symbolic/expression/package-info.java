/** The formulas inside conditionals: parsing, evaluation and expansion into monomials. */
@NullMarked
package dev.jointly.internal.symbolic.expression;

import org.jspecify.annotations.NullMarked;

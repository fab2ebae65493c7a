/** What providers will accept: budgets as their headers report them, as configured, and as inferred from 429s. */
@NullMarked
package io.headgate.core.budget;

import org.jspecify.annotations.NullMarked;

/** The scheduler and its four stages. */
@NullMarked
package io.headgate.core.admission;

import org.jspecify.annotations.NullMarked;

/**
 * The series on /metrics. What happens to a call is counted as it happens, through cached handles; what is merely
 * true at one moment is read when a scrape asks for it.
 */
@NullMarked
package io.headgate.admin.metrics;

import org.jspecify.annotations.NullMarked;

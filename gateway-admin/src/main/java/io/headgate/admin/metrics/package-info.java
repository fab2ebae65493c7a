/**
 * The series on /metrics. What happens to a call is added to a few plain numbers, which costs it less than a metrics
 * library's meters would. A scrape reads those and the gateway's state, and Prometheus's client writes them out.
 */
@NullMarked
package io.headgate.admin.metrics;

import org.jspecify.annotations.NullMarked;

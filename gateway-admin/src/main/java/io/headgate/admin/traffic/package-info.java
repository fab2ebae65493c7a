/** What is kept in memory of finished calls: usage totals, the latest calls, and the advice drawn from them. */
@NullMarked
package io.headgate.admin.traffic;

import org.jspecify.annotations.NullMarked;

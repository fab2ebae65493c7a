package io.headgate.core.status;

import java.util.List;

/**
 * What came of reading the config again.
 *
 * @param problems why the file was refused; empty when it was applied
 * @param needsRestart the settings that changed but stay as they were until a restart
 */
public record ReloadResult(List<String> problems, List<String> needsRestart) {
    public boolean applied() {
        return problems.isEmpty();
    }
}

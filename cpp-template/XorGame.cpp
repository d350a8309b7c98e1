#include <cstddef>
#include <string>

class XorGame {
public:
    // The number of turns that A needs to turn S into E, or -1 if she cannot.
    // S and E are binary strings of one length.
    int play(std::string S, std::string E) {
        int runs = 0;  // maximal spans of differing positions
        int differing = 0;
        bool inRun = false;
        for (std::size_t i = 0; i < S.size(); ++i) {
            const bool differs = S[i] != E[i];
            if (differs) ++differing;
            if (differs && !inRun) ++runs;
            inRun = differs;
        }

        if (runs <= 1) return runs;
        // From length 5 on, B can turn any one run into two, for ever.
        if (S.size() >= 5) return -1;
        // 1011 and 1101 are two flips away from 0110, the one position that B cannot split.
        return differing == 3 ? 3 : 2;
    }
};

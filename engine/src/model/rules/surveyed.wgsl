// The traits that statistics and histograms follow.

fn surveyed(inherited: u32, physiology: u32) -> array<u32, SURVEYED_TRAITS> {
    return array(
        diet_of(inherited),
        armour_of(inherited),
        optimum_of(inherited),
        resistance_of(physiology),
        immunity_of(physiology),
        affinity_of(physiology),
        growth_of(physiology),
    );
}

# Sourced. Installs two browsers, npm, a virtual screen, checkers of shaders and two independent software Vulkan
# drivers, and hides all other drivers from this shell.

source "$(dirname "${BASH_SOURCE[0]}")/packages.sh"

lavapipe=/usr/share/vulkan/icd.d/lvp_icd*.json
swiftshader=/usr/lib/chromium/vk_swiftshader_icd.json

if ! ls $lavapipe $swiftshader /usr/lib/*/libvulkan.so.1 /usr/lib/*/lib{EGL.so.1,xkbcommon-x11.so.0} \
  /usr/bin/{chromium,firefox-esr,Xvfb,xdotool,spirv-val,glslangValidator,clang} >/dev/null 2>&1; then
  install_packages libvulkan1 mesa-vulkan-drivers chromium firefox-esr libegl1 libgl1-mesa-dri \
    spirv-tools glslang-tools clang \
    xvfb xdotool libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1
fi

command -v npm >/dev/null || install_packages npm
# It is large, and only the full run makes a real MP4.
[ -z "${GIGAPLATE_FULL_TESTS:-}" ] || command -v ffmpeg >/dev/null || install_packages ffmpeg

VK_ICD_FILENAMES="$(ls $lavapipe | head -n 1):$swiftshader"
export VK_ICD_FILENAMES VK_DRIVER_FILES=$VK_ICD_FILENAMES
# Without this, Mesa complains on standard error about a display that the tests never use.
export NODEVICE_SELECT=1
